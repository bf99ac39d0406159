package io.tailrace.proof.oracle;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Holds every version of one Delta table against the model. */
public final class Oracle {
  private final Target target;
  private final Model model;
  private final LogReader log;
  private final Rule rule;
  private final Yardstick yardstick;
  private final ChangeRules changeRules = new ChangeRules();
  private final List<Version> versions = new ArrayList<>();
  private final List<List<Row>> currentRows = new ArrayList<>();
  private final TreeSet<String> announcedSnapshots = new TreeSet<>();
  private String snapshotLsn;
  private String reached = "";
  private boolean changesWereLost;

  /** The version before another program last changed the rows. */
  private Version changedAfter;

  /** Whether a read of the whole source may have put that right, as part of the same load. */
  private boolean readSince;

  /** It reads data files through a function, which may hide those that are not durable. */
  public Oracle(
      Target target,
      Model model,
      boolean snapshotIsolation,
      Function<String, Optional<byte[]>> files) {
    this.target = target;
    this.model = model;
    this.log = new LogReader(target, files);
    this.rule =
        switch (target.mode()) {
          case SCD_TYPE_1 ->
              (previous, version, start) ->
                  version.rows().stream()
                      .filter(row -> !"true".equals(row.get("_deleted")))
                      .toList();
          case SCD_TYPE_2 -> hasLog() ? new HistoryRule(model) : new SeenHistoryRule(model);
          case APPEND_ONLY ->
              hasLog() ? new AppendRule(model, () -> changesWereLost) : new SeenAppendRule(model);
        };
    this.yardstick =
        switch (target.method()) {
          case CDC -> new LogYardstick(model);
          case CHANGE_TRACKING -> new TrackingYardstick(model);
          case CURSOR, FULL_TABLE -> new RoundYardstick(model, snapshotIsolation);
        };
  }

  public Target target() {
    return target;
  }

  /** Checks the versions that it has not seen yet. */
  public void checkNewVersions(Function<String, Optional<byte[]>> commits) {
    for (Optional<Version> next = log.next(commits); next.isPresent(); next = log.next(commits)) {
      check(model.wasRestored() ? next.get().withoutRetiredAdditions() : next.get());
    }
  }

  public void snapshotAnnounced(String lsn) {
    announcedSnapshots.add(lsn);
  }

  /** The source has thrown changes away, so a new snapshot may follow a gap. */
  public void allowGap() {
    changesWereLost = true;
  }

  /** The next version is another program's, and wrong. Only a new load may follow from Tailrace. */
  public void expectForeignChange() {
    changedAfter = last().orElseThrow();
    readSince = false;
  }

  public boolean wasChangedByAnother() {
    return changedAfter != null;
  }

  /** The {@code add} actions of the last version. */
  public List<ObjectNode> files() {
    return log.files();
  }

  /** The names of the last version's data files and vectors. */
  public Set<String> neededNames() {
    return log.neededNames();
  }

  /** Requires that a version is current where a cut or a report has said. */
  public void requireAt(long version, Claim claim) {
    Violation.require(version < versions.size(), target.name() + " lacks its version " + version);
    if (hasCurrentRows()) {
      yardstick.requireAt(versions.get((int) version), currentRows.get((int) version), claim);
    }
  }

  /**
   * Requires that the last version is still whole, has these columns, and equals the source now.
   */
  public void requireCurrent(Collection<String> capturedColumns) {
    Violation.require(!versions.isEmpty(), target.name() + " was never written");
    Version last = versions.get(versions.size() - 1);
    Model.Table source = model.latest(target);
    Violation.require(
        last.columns().containsAll(Rows.common(source.columns(), capturedColumns)),
        last + " has only the columns " + last.columns());
    Rows.requireSame(last + ", read again", log.rows(), last.rows(), last.columns());
    List<Row> rows = currentRows.get(versions.size() - 1);
    if (hasCurrentRows()) {
      model.requireEqual(last, rows, source, " at the end");
    } else {
      // A row from before a column was added keeps its null.
      List<String> columns = Rows.common(source.columns(), versions.get(0).columns());
      List<Row> missed = Rows.minus(source.rows(), rows, columns);
      Violation.require(missed.isEmpty(), last + " has missed " + missed);
    }
  }

  /** Whether a path lies directly in the table's folder, and belongs to no version. */
  public boolean isOrphan(String path) {
    String name = path.substring(path.lastIndexOf('/') + 1);
    return path.equals(target.folder() + "/" + name) && !log.everNamed(name);
  }

  /** As the last version spells them. */
  public List<String> columnNames() {
    return log.columnNames();
  }

  public int versionCount() {
    return versions.size();
  }

  /** Adds what it has checked to a tally. */
  public void count(BiConsumer<String, Long> tally, boolean snapshotIsolation) {
    String method =
        target.method()
            + (target.method() != Method.CHANGE_TRACKING
                ? ""
                : snapshotIsolation ? " with snapshot isolation" : " without snapshot isolation");
    long settling = versions.stream().filter(Version::settling).count();
    tally.accept("tables in " + target.mode(), 1L);
    tally.accept("tables by " + method, 1L);
    tally.accept("tables with a row filter", target.filter() == Filter.NONE ? 0L : 1L);
    tally.accept("versions checked", (long) versions.size());
    tally.accept("versions checked by " + method, (long) versions.size());
    tally.accept("versions that were settling", settling);
    if (target.method().hasCuts()) {
      tally.accept("versions that were settling by " + method, settling);
    }
  }

  public Optional<String> position() {
    return last().map(Version::position);
  }

  /** An update has saved that the table had no changes up to here. */
  public void reached(String lsn) {
    reached = lsn;
  }

  /**
   * The LSN up to which the table needs no change any more; empty text before its first version.
   */
  public String safeFromCleanup() {
    return Collections.max(List.of(reached, position().orElse("")));
  }

  public Optional<String> captureInstance() {
    return last().map(version -> version.state().at("/instance/name").textValue());
  }

  private Optional<Version> last() {
    return versions.isEmpty() ? Optional.empty() : Optional.of(versions.get(versions.size() - 1));
  }

  private void check(Version version) {
    Version previous = last().orElse(null);
    boolean changed =
        changedAfter != null && changedAfter.load().equals(version.load()) && !readSince;
    // Each commit of Tailrace's has a state of its own, so this one is another program's.
    if (previous != null && previous.state().equals(version.state())) {
      currentRows.add(changed ? version.rows() : currentRows.get(currentRows.size() - 1));
      versions.add(version);
      return;
    }
    Violation.require(
        !changed || !hasLog(), version + " builds on rows that another program changed");
    readSince = true;
    if (previous != null) {
      Violation.require(
          previous.position().compareTo(version.position()) <= 0
              || (model.wasRestored() && !previous.load().equals(version.load())),
          version + " has moved back from " + previous.position());
    }
    if (previous == null || !previous.load().equals(version.load())) {
      snapshotLsn =
          version.settling()
              ? version.state().at("/overlap/start/lsn").textValue()
              : Objects.requireNonNullElse(
                  announcedSnapshots.floor(version.position()), version.position());
    } else {
      Violation.require(
          previous.settling() || !version.settling() || !hasLog(), version + " settles again");
    }
    changeRules.check(previous, version);
    List<Row> before = previous == null ? List.of() : currentRows.get(currentRows.size() - 1);
    List<Row> rows = rule.check(previous, version, snapshotLsn);
    currentRows.add(rows);
    versions.add(version);
    if (hasCurrentRows()) {
      yardstick.check(version, rows, before);
    }
  }

  private boolean hasLog() {
    return target.method() == Method.CDC;
  }

  /** A cursor's log does not tell which of its rows the source still has. */
  private boolean hasCurrentRows() {
    return hasLog() || target.mode() != Target.Mode.APPEND_ONLY;
  }
}
