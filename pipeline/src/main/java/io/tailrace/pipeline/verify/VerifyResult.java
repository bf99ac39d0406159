package io.tailrace.pipeline.verify;

import io.tailrace.core.apply.Findings;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.TableName;
import io.tailrace.core.select.Selected;
import java.util.List;
import java.util.Optional;

/**
 * What the comparison of one destination table came to.
 *
 * @param findings empty if it could not be compared
 * @param skipped the selected columns that were left out
 * @param confirmed whether capture passed the scan, so that no difference can be a change in flight
 * @param repairedAs the table version that holds the repair
 * @param error why it was not compared, or not repaired
 */
public record VerifyResult(
    Destination destination,
    TableName source,
    Optional<Findings> findings,
    List<SkippedColumn> skipped,
    boolean confirmed,
    Optional<Long> repairedAs,
    Optional<TailraceException> error) {

  public enum State {
    SAME,
    DIFFERENT,
    REPAIRED,
    UNVERIFIED
  }

  static VerifyResult unverified(Selected flow, TailraceException why) {
    return new VerifyResult(
        flow.destination(),
        flow.source(),
        Optional.empty(),
        List.of(),
        false,
        Optional.empty(),
        Optional.of(why));
  }

  public State state() {
    if (findings.isEmpty()) {
      return State.UNVERIFIED;
    }
    if (repairedAs.isEmpty() && findings.get().differences() > 0) {
      return State.DIFFERENT;
    }
    if (skipped.stream().anyMatch(SkippedColumn::stored)) {
      return State.UNVERIFIED;
    }
    return repairedAs.isPresent() ? State.REPAIRED : State.SAME;
  }

  public boolean isRight() {
    return state() == State.SAME || state() == State.REPAIRED;
  }

  VerifyResult repaired(long version) {
    return new VerifyResult(
        destination, source, findings, skipped, confirmed, Optional.of(version), error);
  }

  VerifyResult notRepaired(TailraceException why) {
    return new VerifyResult(
        destination, source, findings, skipped, confirmed, repairedAs, Optional.of(why));
  }
}
