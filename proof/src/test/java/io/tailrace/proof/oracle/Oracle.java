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
import java.util.function.Function;

/** Holds every version of one Delta table against the model. */
public final class Oracle {
  private final Target target;
  private final Model model;
  private final LogReader log;
  private final Rule rule;
  private final ChangeRules changeRules = new ChangeRules();
  private final List<Version> versions = new ArrayList<>();
  private final List<List<Row>> currentRows = new ArrayList<>();
  private final TreeSet<String> announcedSnapshots = new TreeSet<>();
  private String snapshotLsn;
  private String reached = "";
  private boolean changesWereLost;

  /** The version before another program last changed the rows. */
  private Version changedAfter;

  /** It reads data files through a function, which may hide those that are not durable. */
  public Oracle(Target target, Model model, Function<String, Optional<byte[]>> files) {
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
          case SCD_TYPE_2 -> new HistoryRule(model);
          case APPEND_ONLY -> new AppendRule(model, () -> changesWereLost);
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

  /** Requires that a version equals the source at an LSN, as a cut or a report has said. */
  public void requireAt(long version, String lsn) {
    Violation.require(version < versions.size(), target.name() + " lacks its version " + version);
    requireEqual((int) version, model.at(lsn, target.source()), " against " + lsn);
  }

  /**
   * Requires that the last version is still whole, has these columns, and equals the source now.
   */
  public void requireCurrent(Collection<String> capturedColumns) {
    Violation.require(!versions.isEmpty(), target.name() + " was never written");
    Version last = versions.get(versions.size() - 1);
    Model.Table source = model.latest(target.source());
    Violation.require(
        last.columns().containsAll(Rows.common(source.columns(), capturedColumns)),
        last + " has only the columns " + last.columns());
    Rows.requireSame(last + ", read again", log.rows(), last.rows(), last.columns());
    requireEqual(versions.size() - 1, source, " at the end");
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

  public long settlingCount() {
    return versions.stream().filter(Version::settling).count();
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
    boolean changed = changedAfter != null && changedAfter.load().equals(version.load());
    // Each commit of Tailrace's has a state of its own, so this one is another program's.
    if (previous != null && previous.state().equals(version.state())) {
      currentRows.add(changed ? version.rows() : currentRows.get(currentRows.size() - 1));
      versions.add(version);
      return;
    }
    Violation.require(!changed, version + " builds on rows that another program changed");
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
      Violation.require(previous.settling() || !version.settling(), version + " settles again");
    }
    changeRules.check(previous, version);
    currentRows.add(rule.check(previous, version, snapshotLsn));
    versions.add(version);
    if (!version.settling()) {
      requireEqual(versions.size() - 1, model.at(version.position(), target.source()), "");
    }
  }

  private void requireEqual(int number, Model.Table source, String when) {
    Version version = versions.get(number);
    List<String> first = model.at("", target.source()).columns();
    Violation.require(
        version.columns().containsAll(Rows.common(first, source.columns())),
        version + " has only the columns " + version.columns());
    Rows.requireSame(
        version + when,
        currentRows.get(number),
        source.rows(),
        Rows.common(source.columns(), version.columns()));
  }
}
