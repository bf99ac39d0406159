package io.tailrace.sqlserver.cdc;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.LsnRange;
import io.tailrace.core.log.Position;
import io.tailrace.sqlserver.schema.CaptureInstance;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The one or two capture instances of a table, oldest first, and where one gives way to the other.
 */
public record TableInstances(List<CaptureInstance> all) {
  /** Instances that change this often within one poll will not settle by asking again at once. */
  public static final int MOST_LOOKS = 5;

  /** The part of a batch that one instance holds. */
  public record Piece(CaptureInstance instance, LsnRange range) {}

  public TableInstances {
    all = all.stream().sorted(CaptureInstance.BY_AGE).toList();
  }

  public CaptureInstance oldest() {
    return all.get(0);
  }

  public CaptureInstance newest() {
    return all.get(all.size() - 1);
  }

  /** Whether the newest holds every change after the position, so that a reader switches to it. */
  private boolean hasReachedNewest(Lsn position) {
    return newest().continues(position);
  }

  /** The instance from which to read what comes right after the position. */
  CaptureInstance holding(Lsn position) {
    return hasReachedNewest(position) ? newest() : oldest();
  }

  /** The last LSN that is read from the older instance; empty while only one has begun. */
  public Optional<Lsn> switchAfter() {
    return Optional.ofNullable(newest().startLsn())
        .filter(start -> all.size() > 1)
        .map(Lsn::previous);
  }

  /** The older instance up to the start of the newer, and the newer from there. */
  public List<Piece> pieces(LsnRange batch) {
    return switchAfter()
        .filter(last -> last.isAfter(batch.after()) && last.isBefore(batch.through()))
        .map(
            last ->
                List.of(
                    new Piece(oldest(), new LsnRange(batch.after(), last)),
                    new Piece(newest(), new LsnRange(last, batch.through()))))
        .orElseGet(() -> List.of(new Piece(holding(batch.after()), batch)));
  }

  /** The position before the first change that they hold. */
  public Lsn earliest() {
    return Optional.ofNullable(oldest().startLsn()).orElseThrow(this::notBegun).previous();
  }

  /** The position after the last. On a quiet database the head can be below a new instance. */
  public Lsn latest(Optional<Position> head) {
    return Stream.concat(
            head.map(Position::lsn).stream(),
            Stream.ofNullable(oldest().startLsn()).map(Lsn::previous))
        .max(Comparator.naturalOrder())
        .orElseThrow(this::notBegun);
  }

  private TailraceException notBegun() {
    return new TailraceException(
        ErrorCode.SOURCE_FAILED,
        "Capture has not reached the instance %s yet.".formatted(oldest().name()),
        "Check that the capture job runs, and try again. On a quiet database it can take five minutes.");
  }
}
