package io.tailrace.delta;

import io.tailrace.core.spi.Modification;
import io.tailrace.delta.log.DeltaLog;
import io.tailrace.delta.log.ProtocolAndMetadata;
import io.tailrace.delta.log.Seal;
import io.tailrace.delta.log.Trail;
import java.util.Optional;
import java.util.OptionalLong;

/** Judges whether a table still holds the rows that Tailrace last committed. It reads no row. */
final class RowAudit {
  private RowAudit() {}

  static Optional<Modification> of(DeltaSnapshot table) {
    DeltaLog log = table.log();
    Trail trail = log.trail(table.head());
    if (trail.seal().isEmpty() && trail.firstChange().isEmpty()) {
      return Optional.empty();
    }
    long files = Seal.digest(table.files());
    if (trail.seal().filter(seal -> seal.files() == files).isPresent()) {
      return Optional.empty();
    }
    if (trail.torn()) {
      return damage(
          "its commit %s has lost lines".formatted(log.commitLocation(trail.own().orElseThrow())));
    }
    if (trail.firstChange().isPresent()) {
      Trail.Change change = trail.firstChange().get();
      OptionalLong intact =
          trail.own().isPresent() ? kept(log, change.version() - 1) : sealed(log, trail);
      // A RESTORE to that version has undone the change.
      if (intact.isEmpty() || Seal.digest(log.files(log.at(intact.getAsLong()))) != files) {
        return Optional.of(
            new Modification(
                "another program changed its rows in version %d (%s)"
                    .formatted(change.version(), change.operation()),
                restore(log, intact),
                false));
      }
    }
    return trail.seal().flatMap(seal -> afterRewrite(table, trail, seal));
  }

  /** The files are not the sealed ones, though no commit that is left admits to changing rows. */
  private static Optional<Modification> afterRewrite(DeltaSnapshot table, Trail trail, Seal seal) {
    if (trail.own().isPresent() && !trail.movedFiles()) {
      return damage(
          "the log at %s/_delta_log no longer lists the files of its version %d"
              .formatted(table.log().location(), seal.version()));
    }
    long rows = Seal.liveRows(table.files());
    if (rows == seal.rows() && trail.own().isPresent()) {
      return Optional.empty();
    }
    String cause =
        rows == seal.rows()
            ? "another program rewrote its files after version %d, in commits that are gone from the log"
                .formatted(seal.version())
            : "its row count is %d, and was %d in version %d"
                .formatted(rows, seal.rows(), seal.version());
    return Optional.of(
        new Modification(cause, restore(table.log(), sealed(table.log(), trail)), false));
  }

  private static Optional<Modification> damage(String cause) {
    return Optional.of(new Modification(cause, Optional.empty(), true));
  }

  private static Optional<String> restore(DeltaLog log, OptionalLong version) {
    String table = ProtocolAndMetadata.inSql(log.location());
    return version.stream()
        .mapToObj(number -> "RESTORE TABLE %s TO VERSION AS OF %d".formatted(table, number))
        .findAny();
  }

  private static OptionalLong sealed(DeltaLog log, Trail trail) {
    return trail.seal().map(seal -> kept(log, seal.version())).orElse(OptionalLong.empty());
  }

  private static OptionalLong kept(DeltaLog log, long version) {
    return log.holds(version) ? OptionalLong.of(version) : OptionalLong.empty();
  }
}
