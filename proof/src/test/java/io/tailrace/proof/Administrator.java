package io.tailrace.proof;

import io.tailrace.proof.oracle.Method;
import io.tailrace.proof.oracle.Model;
import io.tailrace.proof.oracle.Oracle;
import io.tailrace.proof.oracle.Row;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The DBA of one database: DDL, capture instances and cleanup, with or without regard for the
 * pipeline.
 */
final class Administrator {

  final TrackingAdministrator tracking;

  private final Scenario scenario;
  private final Database database;
  private final List<Oracle> oracles;
  private final Dice dice;
  private final SplittableRandom random;
  private final VirtualTime time;
  private final Map<String, Duration> enabledAt = new HashMap<>();
  private int names;

  Administrator(
      Scenario scenario, Database database, List<Oracle> oracles, Dice dice, VirtualTime time) {
    this.time = time;
    this.scenario = scenario;
    this.database = database;
    this.oracles =
        oracles.stream()
            .filter(oracle -> oracle.target().database().equals(database.name))
            .toList();
    this.tracking = new TrackingAdministrator(database, this.oracles, dice, () -> time.pass(10));
    this.dice = dice;
    this.random = dice.newStream();
  }

  /** Perhaps does something. The weight scales all chances. */
  void step(double weight) {
    tracking.step(weight);
    SourceTable source = Dice.pick(random, database.tables);
    String table = source.name();
    // With no key, such a column stops the table, as docs/schema-changes.md says.
    if (dice.rolls(Hazard.ADD_FILLED_COLUMN, 0.2 * weight) && !source.key().isEmpty()) {
      String column = "filled" + ++names;
      alter(
          Hazard.ADD_FILLED_COLUMN,
          table,
          "ADD " + column + " int NOT NULL DEFAULT " + Model.DEFAULT,
          columns -> columns.add(column));
      switchInstance(table);
    }
    if (dice.rolls(Hazard.RECREATE_TABLE, 0.3 * weight)) {
      recreate(source);
    }
    if (dice.rolls(Hazard.ADD_COLUMN, 0.3 * weight)) {
      String column = "added" + ++names;
      alter(Hazard.ADD_COLUMN, table, "ADD " + column + " int", columns -> columns.add(column));
      if (random.nextBoolean()) {
        switchInstance(table);
      }
    }
    List<String> droppable =
        database.model.latest(table).columns().stream()
            .skip(SourceTable.FIXED_COLUMNS)
            .filter(column -> !Model.hasDefault(column))
            .toList();
    if (dice.rolls(Hazard.DROP_COLUMN, 0.2 * weight) && !droppable.isEmpty()) {
      String column = Dice.pick(random, droppable);
      alter(Hazard.DROP_COLUMN, table, "DROP COLUMN " + column, columns -> columns.remove(column));
    }
    if (dice.rolls(Hazard.WIDEN_COLUMN, 0.2 * weight)) {
      alter(Hazard.WIDEN_COLUMN, table, "ALTER COLUMN v bigint NOT NULL", columns -> {});
    }

    // A table that was never loaded is known only by its name, and a restore takes names back.
    if (dice.rolls(Hazard.RENAME_TABLE, 0.3 * weight)
        && Collections.disjoint(dice.enabled(), Set.of(Hazard.RESTORE, Hazard.RECREATE_TABLE))
        && readers(table).allMatch(oracle -> oracle.versionCount() > 0)) {
      renameTable(table);
    }
    if (hasCdc(table)) {
      tendInstances(table, weight);
    }
  }

  private void tendInstances(String table, double weight) {
    if (dice.rolls(Hazard.INSTANCE_SWITCH, 0.3 * weight)) {
      switchInstance(table);
    }
    if (dice.rolls(Hazard.OTHER_TOOL, 0.4 * weight) && !dropOtherToolsInstance(table)) {
      addOtherToolsInstance(table);
    }
    if (dice.rolls(Hazard.EARLY_INSTANCE_DROP, 0.2 * weight)) {
      switchInstance(table);
      dropOlderInstance(table, true);
    }
    // After a restore, the positions are those of another log.
    if (dice.rolls(Hazard.CLEANUP, 0.6 * weight) && !database.model.wasRestored()) {
      readers(table)
          .map(Oracle::safeFromCleanup)
          .min(Comparator.naturalOrder())
          .ifPresent(position -> cleanUp(Hazard.CLEANUP, table, position));
    }
    if (dice.rolls(Hazard.EARLY_CLEANUP, 0.15 * weight)) {
      cleanUpEarly();
    }
  }

  void cleanUpEarly() {
    String table = Dice.pick(random, database.tables).name();
    if (hasCdc(table)) {
      readers(table).forEach(Oracle::allowGap);
      cleanUp(Hazard.EARLY_CLEANUP, table, database.model.head());
    }
  }

  /** Perhaps renames a column of every table, as a migration does while no update runs. */
  void migrate() {
    if (dice.enabled().contains(Hazard.RESTORE) || !dice.strikes(Hazard.RENAME_COLUMN, 0.4, "")) {
      return;
    }
    database.writers.endAll();
    database.captureAll();
    String name = database.aliases.newName(SourceTable.SPARE);
    for (SourceTable source : database.tables) {
      String table = source.name();
      if (database.model.latest(table).columns().contains(SourceTable.SPARE)) {
        time.pass(10);
        String rename =
            "EXEC sp_rename 'dbo.%s.%s', '%s', 'COLUMN'".formatted(table, SourceTable.SPARE, name);
        database.run(
            hasCdc(table)
                ? String.join(
                    "; ", disable(table, "all"), rename, source.enable(table + "_" + ++names))
                : rename);
        enabledAt.put(table, time.elapsed());
        readers(table).forEach(Oracle::allowGap);
      }
    }
    database.aliases.renamed(name);
  }

  private void renameTable(String table) {
    database.writers.endAll();
    String name = database.aliases.newName(table);
    if (database.admin.attempt("EXEC sp_rename 'dbo.%s', '%s'".formatted(table, name))) {
      dice.fired(Hazard.RENAME_TABLE, name);
      database.aliases.renamed(name);
    }
  }

  private void addOtherToolsInstance(String table) {
    database.writers.endAll();
    String name = Database.OTHER_TOOL + ++names;
    if (database.allInstances(table).size() == 1
        && database.admin.attempt(
            Database.enable("dbo", table, name) + ", @captured_column_list = 'id, region'")) {
      dice.fired(Hazard.OTHER_TOOL, name);
    }
  }

  private boolean dropOtherToolsInstance(String table) {
    return database.allInstances(table).stream()
        .filter(name -> name.startsWith(Database.OTHER_TOOL))
        .anyMatch(name -> database.admin.attempt(disable(table, name)));
  }

  private static String disable(String table, String instance) {
    return "EXEC sys.sp_cdc_disable_table @source_schema = 'dbo', @source_name = '%s', @capture_instance = '%s'"
        .formatted(table, instance);
  }

  private void alter(Hazard hazard, String table, String clause, Consumer<List<String>> change) {
    database.writers.endAll();
    tickWithoutCdc(table);
    Model model = database.model;
    if (database.admin.attempt(
        "BEGIN TRAN; ALTER TABLE %s %s; %s".formatted(table, clause, Writers.commit(model)))) {
      dice.fired(hazard, "%s %s, commit %s".formatted(table, clause, model.nextNumber()));
      List<String> columns = new ArrayList<>(model.latest(table).columns());
      change.accept(columns);
      List<Row> rows = model.latest(table).rows().stream().map(row -> row.only(columns)).toList();
      if (hazard == Hazard.ADD_FILLED_COLUMN) {
        rows =
            rows.stream()
                .map(row -> row.with(columns.get(columns.size() - 1), Model.DEFAULT))
                .toList();
      }
      model.alter(table, new Model.Table(columns, rows));
    }
  }

  private void recreate(SourceTable source) {

    database.writers.endAll();
    Model model = database.model;
    String table = source.name();
    tickWithoutCdc(table);
    Model.Table content =
        source.firstRows(random, model.latest(table).columns(), random.nextInt(12));
    if (database.admin.attempt(
        "BEGIN TRAN; DROP TABLE %s; %s %s"
            .formatted(table, source.script(content), Writers.commit(model)))) {
      dice.fired(Hazard.RECREATE_TABLE, table + ", commit " + model.nextNumber());
      model.alter(table, content);
      enabledAt.put(table, time.elapsed());
      database.run(source.enable(table + "_" + ++names));
      readers(table).forEach(Oracle::allowGap);
    }
  }

  private void switchInstance(String table) {
    if (scenario.managesInstances() || !hasCdc(table)) {
      return;
    }
    database.writers.endAll();
    dropOtherToolsInstance(table);
    dropOlderInstance(table, false);
    String name = table + "_" + ++names;
    // On a real server the call takes time, so no two instances share their creation time.
    time.pass(time.elapsed().equals(enabledAt.getOrDefault(table, Duration.ZERO)) ? 10 : 0);
    if (database.allInstances(table).size() == 1
        && database.admin.attempt(Database.enable("dbo", table, name))) {
      dice.fired(Hazard.INSTANCE_SWITCH, name);
      enabledAt.put(table, time.elapsed());
    }
  }

  private void dropOlderInstance(String table, boolean early) {
    List<String> instances = database.instances(table);
    if (instances.size() < 2 || scenario.managesInstances()) {
      return;
    }
    boolean needed =
        readers(table)
            .anyMatch(oracle -> !oracle.captureInstance().equals(Optional.of(instances.get(1))));
    if ((early || !needed) && database.admin.attempt(disable(table, instances.get(0)))) {
      dice.note("dropped the instance " + instances.get(0));
      if (needed) {
        dice.fired(Hazard.EARLY_INSTANCE_DROP, instances.get(0));
        readers(table).forEach(Oracle::allowGap);
      }
    }
  }

  /** The marker's instance is cleaned too, since commit times go only once no instance has them. */
  private void cleanUp(Hazard hazard, String table, String through) {
    if (through.isEmpty()) {
      return;
    }
    dice.fired(hazard, table + " up to " + through);
    List<String> instances = new ArrayList<>(database.allInstances(table));
    instances.add(Database.MARKER_INSTANCE);
    for (String instance : instances) {
      database.admin.attempt(
          """
          DECLARE @mark binary(10) = (SELECT MAX(start_lsn) FROM cdc.lsn_time_mapping WHERE start_lsn <= %s);
          IF @mark > (SELECT start_lsn FROM cdc.change_tables WHERE capture_instance = '%s')
            EXEC sys.sp_cdc_cleanup_change_table @capture_instance = '%2$s', @low_water_mark = @mark;"""
              .formatted(through, instance));
    }
  }

  private boolean hasCdc(String table) {
    return database.tables.stream()
        .anyMatch(one -> one.name().equals(table) && one.method() == Method.CDC);
  }

  /**
   * DDL takes time on a real server, and without CDC only a table's dates show that there was any.
   */
  private void tickWithoutCdc(String table) {
    time.pass(hasCdc(table) ? 0 : 10);
  }

  private Stream<Oracle> readers(String table) {
    return oracles.stream().filter(oracle -> oracle.target().source().equals(table));
  }
}
