package io.tailrace.sqlserver.direct;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.model.SourceId;
import io.tailrace.core.spi.Clock;
import io.tailrace.core.spi.TableSignal;
import io.tailrace.sqlserver.SourceDatabase;
import java.util.List;
import java.util.Optional;

/** Reads each table whole, once in a round. The engine commits only what differs. */
public final class FullTableSource extends RoundSource {
  public FullTableSource(
      PipelineSpec pipeline, SourceDatabase discovered, SourceId id, Clock clock, Pace pace) {
    super(pipeline, discovered, id, clock, pace);
  }

  /** It has no changes to read. */
  @Override
  public Optional<Position> head(Cancellation cancellation) {
    return Optional.empty();
  }

  @Override
  void answer(
      List<DirectTable> tables,
      Position round,
      long rowLimit,
      Answers answers,
      Cancellation cancellation) {
    tables.forEach(
        table ->
            answers.guard(table.target(), () -> answers.put(table.target(), signal(table, round))));
  }

  private static TableSignal signal(DirectTable table, Position round) {
    if (table.askedSnapshot().isPresent()) {
      return table.snapshot(null, null, round, table.askedSnapshot().get());
    }
    if (!table.isFollowing()) {
      return table.isOutdated() ? new TableSignal.Outdated() : table.unchanged(null, null);
    }
    return round.isAfter(table.followed().position())
        ? table.snapshot(null, null, round, TableSignal.Reason.RELOAD)
        : table.unchanged(null, null);
  }
}
