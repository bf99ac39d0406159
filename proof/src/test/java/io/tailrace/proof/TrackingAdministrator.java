package io.tailrace.proof;

import io.tailrace.proof.oracle.Method;
import io.tailrace.proof.oracle.Model;
import io.tailrace.proof.oracle.Oracle;
import io.tailrace.proof.oracle.Timeline;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;

/** What a DBA can do to tables without CDC that no change records. */
final class TrackingAdministrator {
  private final Database database;
  private final List<Oracle> oracles;
  private final Dice dice;
  private final SplittableRandom random;

  /** Lets a moment pass, since on a real server no two statements of DDL share their time. */
  private final Runnable tick;

  /** The oracles are those of that database. */
  TrackingAdministrator(Database database, List<Oracle> oracles, Dice dice, Runnable tick) {
    this.database = database;
    this.oracles = oracles;
    this.dice = dice;
    this.tick = tick;
    this.random = dice.newStream();
  }

  /** Perhaps does something. The weight scales all chances. */
  void step(double weight) {
    SourceTable table = Dice.pick(random, database.tables);
    if (table.method() != Method.CDC && dice.rolls(Hazard.TRUNCATE, 0.3 * weight)) {
      truncate(table.name());
    }
    if (table.method() != Method.CHANGE_TRACKING) {
      return;
    }
    if (dice.rolls(Hazard.TRACKING_OFF_AND_ON, 0.3 * weight)) {
      writeUntracked(table);
    }
    // After a restore, the positions are those of another log.
    if (dice.rolls(Hazard.TRACKING_CLEANUP, weight) && !database.model.wasRestored()) {
      oracles.stream()
          .filter(oracle -> oracle.target().method() == Method.CHANGE_TRACKING)
          .map(Oracle::safeFromCleanup)
          .min(Comparator.naturalOrder())
          .filter(position -> !position.isEmpty())
          .ifPresent(
              position -> cleanUp(Hazard.TRACKING_CLEANUP, table, Timeline.version(position)));
    }
    if (dice.rolls(Hazard.EARLY_TRACKING_CLEANUP, 0.3 * weight)) {
      cleanUp(Hazard.EARLY_TRACKING_CLEANUP, table, database.trackingVersion());
    }
  }

  private void truncate(String table) {
    database.writers.endAll();
    Model model = database.model;
    if (database.admin.attempt("TRUNCATE TABLE " + table)) {
      dice.fired(
          Hazard.TRUNCATE, "%s.%s, commit %s".formatted(database.name, table, model.nextNumber()));
      model.alter(table, new Model.Table(model.latest(table).columns(), List.of()));
    }
  }

  private void writeUntracked(SourceTable table) {
    database.writers.endAll();
    tick.run();
    if (!database.admin.attempt("ALTER TABLE %s DISABLE CHANGE_TRACKING".formatted(table.name()))) {
      return;
    }
    Model.Table content = database.model.latest(table.name());
    Change change = Change.draw(random, table, content, false);
    dice.fired(Hazard.TRACKING_OFF_AND_ON, database.name + "." + table.name());
    if (table.isValid(change.effect().applyTo(content.rows()))
        && database.admin.attempt(change.sql())) {
      dice.note("untracked " + change.sql());
      database.model.commit(List.of(change.effect()));
    }
    database.run(table.enable(""));
  }

  /** The changes may outlive their expiry, as they do on a real server. */
  private void cleanUp(Hazard hazard, SourceTable table, long version) {
    dice.fired(hazard, database.name + " up to " + version);
    database.server.expireChanges(database.name, version);
    if (random.nextInt(4) > 0) {
      database.admin.attempt(
          "EXEC sys.sp_flush_CT_internal_table_on_demand 'dbo.%s'".formatted(table.name()));
    }
  }
}
