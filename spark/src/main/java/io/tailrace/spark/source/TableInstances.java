package io.tailrace.spark.source;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.LsnRange;
import io.tailrace.core.log.Position;
import io.tailrace.core.schema.CaptureInstance;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The one or two capture instances of a table, oldest first. */
record TableInstances(List<CaptureInstance> all) {
  /** The part of a batch that one instance holds. */
  record Piece(CaptureInstance instance, LsnRange range) {}

  /**
   * Finds the table by the name of an instance, which may since have been disabled.
   *
   * @param knownTableId the table that the name stood for earlier in this run
   */
  static TableInstances find(
      String name, List<CaptureInstance> readable, Optional<Integer> knownTableId) {
    int table =
        tableWhere(name, readable, instance -> instance.name().equals(name))
            .or(
                () ->
                    tableWhere(name, readable, instance -> instance.name().equalsIgnoreCase(name)))
            .or(
                () ->
                    knownTableId.filter(
                        id ->
                            readable.stream()
                                .anyMatch(instance -> instance.sourceObjectId() == id)))
            .or(
                () ->
                    tableWhere(
                        name,
                        readable,
                        instance ->
                            name.equalsIgnoreCase(
                                instance.source().schema() + "_" + instance.source().table())))
            .orElseThrow(
                () ->
                    Options.bad(
                        "captureInstance",
                        name,
                        "is no capture instance that the login may read. "
                            + (readable.isEmpty()
                                ? "It may read none: it needs SELECT on the source table, and the gating role if there is one"
                                : "Those are "
                                    + readable.stream()
                                        .map(CaptureInstance::name)
                                        .sorted()
                                        .limit(20)
                                        .collect(Collectors.joining(", "))
                                    + (readable.size() > 20 ? " and more" : ""))));
    return new TableInstances(
        readable.stream()
            .filter(instance -> instance.sourceObjectId() == table)
            .sorted(CaptureInstance.BY_AGE)
            .toList());
  }

  CaptureInstance oldest() {
    return all.get(0);
  }

  CaptureInstance newest() {
    return all.get(all.size() - 1);
  }

  /** The last LSN that is read from the older instance; empty while only one has begun. */
  Optional<Lsn> switchAfter() {
    return Optional.ofNullable(newest().startLsn())
        .filter(start -> all.size() > 1)
        .map(Lsn::previous);
  }

  /** The older instance up to the start of the newer, and the newer from there. */
  List<Piece> pieces(LsnRange batch) {
    Lsn last = switchAfter().orElse(batch.through());
    if (!last.isBefore(batch.through())) {
      return List.of(new Piece(oldest(), batch));
    }
    if (!last.isAfter(batch.after())) {
      return List.of(new Piece(newest(), batch));
    }
    return List.of(
        new Piece(oldest(), new LsnRange(batch.after(), last)),
        new Piece(newest(), new LsnRange(last, batch.through())));
  }

  /** Where {@code earliest} starts. */
  Lsn earliest() {
    return Optional.ofNullable(oldest().startLsn()).orElseThrow(this::notBegun).previous();
  }

  /** Where {@code latest} starts. On a quiet database the head can be below a new instance. */
  Lsn latest(Optional<Position> head) {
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

  private static Optional<Integer> tableWhere(
      String name, List<CaptureInstance> readable, Predicate<CaptureInstance> matches) {
    List<CaptureInstance> found = readable.stream().filter(matches).toList();
    if (found.stream().map(CaptureInstance::sourceObjectId).distinct().count() > 1) {
      throw Options.bad(
          "captureInstance",
          name,
          "could mean %s. Spell one exactly"
              .formatted(
                  found.stream()
                      .map(CaptureInstance::name)
                      .sorted()
                      .collect(Collectors.joining(" or "))));
    }
    return found.stream().map(CaptureInstance::sourceObjectId).findFirst();
  }
}
