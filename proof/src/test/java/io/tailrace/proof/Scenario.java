package io.tailrace.proof;

import io.tailrace.engine.dispatch.Limits;
import io.tailrace.proof.oracle.Filter;
import io.tailrace.proof.oracle.Hashes;
import io.tailrace.proof.oracle.Method;
import io.tailrace.proof.oracle.Target;
import io.tailrace.simulator.endpoint.Variation;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.StringJoiner;

/**
 * The schema and the settings of one seed.
 *
 * @param tableSettings for each target, the entries of its {@code table_configuration}
 */
record Scenario(
    List<SourceTable> tables,
    Map<Target, String> tableSettings,
    boolean snapshotIsolation,
    boolean allowTableLock,
    boolean managesInstances,
    int serverVersion,
    ZoneId zone,
    List<Variation> variations,
    int parallelism,
    int batchRows,
    Limits limits) {

  /** Ways of logging a key update, any of which a real server may have. */
  private static final List<Variation> VARIATIONS =
      List.of(
          Variation.KEY_UPDATE_INSERTS_FIRST,
          Variation.KEY_UPDATE_COLLAPSED,
          Variation.KEY_SPELLING_AS_DELETE_AND_INSERT);

  private static final List<Method> MIX =
      List.of(
          Method.CDC,
          Method.CHANGE_TRACKING,
          Method.CHANGE_TRACKING,
          Method.CHANGE_TRACKING,
          Method.CURSOR,
          Method.CURSOR,
          Method.FULL_TABLE);

  /** Unless it is mixed, it has one database and only CDC. */
  static Scenario draw(SplittableRandom random, boolean mixed) {
    boolean allowTableLock = random.nextInt(3) > 0;
    boolean manages = random.nextInt(4) == 0;
    List<SourceTable> tables = drawTables(random, mixed);
    Map<Target, String> settings = new LinkedHashMap<>();
    for (SourceTable table : tables) {
      List<Target.Mode> modes = new ArrayList<>(List.of(Target.Mode.values()));
      modes.removeIf(mode -> !table.serves(mode));

      do {
        Target.Mode mode = modes.remove(random.nextInt(modes.size()));
        Target target =
            new Target(
                "%s_%s_%s"
                    .formatted(
                        table.database(), table.name(), mode.name().toLowerCase(Locale.ROOT)),
                table.database(),
                table.name(),
                table.method(),
                random.nextInt(mixed ? 3 : 8) == 0 ? drawFilter(random, table) : Filter.NONE,
                mode,
                table.key(),
                table.isIndexed(),
                random.nextInt(3) > 0
                    ? List.of()
                    : Hashes.COLUMNS.stream()
                        .filter(column -> random.nextBoolean() && table.mayHash(column))
                        .toList());
        settings.put(
            target,
            ("scd_type: %s, %smanage_capture_instances: %s, metadata_columns: %s, soft_deletes: %s,"
                    + " auto_full_refresh_policy: {enabled: %s, min_interval_hours: 1},"
                    + " table_properties: {delta.enableDeletionVectors: '%s', delta.checkpointInterval: '%s',"
                    + " delta.enableChangeDataFeed: '%s', delta.enableTypeWidening: '%s'}")
                .formatted(
                    mode,
                    (table.kind() == SourceTable.KeyKind.DECLARED ? "primary_keys: [id], " : "")
                        + reading(target),
                    manages,
                    random.nextInt(3) == 0,
                    mode == Target.Mode.SCD_TYPE_1
                        && !table.key().isEmpty()
                        && random.nextInt(3) == 0,
                    random.nextInt(4) == 0,
                    random.nextBoolean(),
                    Dice.pick(random, List.of(4, 100, 100, 100, 100, 100)),
                    random.nextBoolean(),
                    random.nextBoolean()));
      } while (!modes.isEmpty() && random.nextInt(3) == 0);
    }
    return new Scenario(
        tables,
        settings,
        random.nextBoolean(),
        allowTableLock,
        manages,
        Dice.pick(random, List.of(2016, 2019, 2022)),
        ZoneId.of(
            Dice.pick(random, List.of("UTC", "Asia/Tokyo", "America/Chicago", "Europe/Berlin"))),
        VARIATIONS.stream().filter(unused -> random.nextInt(3) == 0).toList(),
        random.nextInt(1, 4),
        Dice.pick(random, List.of(8, 30, 1000, 1000)),
        new Limits(
            Dice.pick(random, List.of(1, 4, 50_000)),
            Dice.pick(random, List.of(5, 11, 1000)),
            Dice.pick(random, List.of(512, 1 << 20, 1 << 20)),
            Dice.pick(random, List.of(0, 1024, 1 << 20)),
            Dice.pick(random, List.of(600, 2000, 1 << 20)),
            Duration.ofMillis(Dice.pick(random, List.of(0, 200, 15_000))),
            Duration.ofMillis(Dice.pick(random, List.of(0, 300, 1000))),
            Duration.ofNanos(1000)));
  }

  /** The databases have tables of the same names, so that taking one for another shows. */
  private static List<SourceTable> drawTables(SplittableRandom random, boolean mixed) {
    List<SourceTable> tables = new ArrayList<>();
    int databases = mixed ? Dice.pick(random, List.of(1, 1, 1, 1, 1, 2, 2, 3)) : 1;
    for (int database = 1; database <= databases; database++) {
      int count = random.nextInt(1, mixed && databases == 1 ? 4 : 3);
      for (int i = 1; i <= count; i++) {
        Method method = mixed ? Dice.pick(random, MIX) : Method.CDC;
        List<SourceTable.KeyKind> kinds =
            method == Method.CHANGE_TRACKING
                ? List.of(SourceTable.KeyKind.PRIMARY, SourceTable.KeyKind.COMPOSITE)
                : List.of(SourceTable.KeyKind.values());
        tables.add(
            new SourceTable(
                "db" + database,
                "t" + i,
                method,
                Dice.pick(random, kinds),
                random.nextBoolean(),
                Dice.pick(random, List.of(ColumnType.values()))));
      }
    }
    return tables;
  }

  /** CDC's old images lack a large value, so a filter on one is refused. */
  private static Filter drawFilter(SplittableRandom random, SourceTable table) {
    return Dice.pick(
        random,
        List.of(
            Filter.BY_VALUE, Filter.BY_KEY, table.largeNote() ? Filter.BY_VALUE : Filter.BY_NOTE));
  }

  /** The settings that say how a target's rows are read, each with a comma after it. */
  private static String reading(Target target) {
    String cursor =
        "query_based_connector_config: {cursor_columns: [rv]%s}, "
            .formatted(
                target.mode() == Target.Mode.APPEND_ONLY
                    ? ""
                    : ", hard_deletion_sync_min_interval_in_seconds: 0");
    return "replication_method: %s, row_filter: \"%s\", %s%s"
        .formatted(
            target.method(),
            target.filter().text,
            target.method() == Method.CURSOR ? cursor : "",
            target.method().hasCuts() ? "" : "read_interval: 1s, ");
  }

  List<String> databases() {
    return tables.stream().map(SourceTable::database).distinct().toList();
  }

  /** Whether some table is read without CDC. */
  boolean readsTables() {
    return tables.stream().anyMatch(table -> table.method() != Method.CDC);
  }

  /** As a command takes it. */
  String nameOf(SourceTable table) {
    return (databases().size() > 1 ? table.database() + "." : "") + "dbo." + table.name();
  }

  /** The same, but no snapshot can be stopped by a change during its scan. */
  Scenario withTableLock() {
    return new Scenario(
        tables,
        tableSettings,
        snapshotIsolation,
        true,
        managesInstances,
        serverVersion,
        zone,
        variations,
        parallelism,
        batchRows,
        limits);
  }

  Set<Target> targets() {
    return tableSettings.keySet();
  }

  /** Whether a change during the target's snapshot stops it, as documented. */
  boolean scansUnfenced(Target target) {
    return target.method() == Method.CDC
        && target.key().isEmpty()
        && !snapshotIsolation
        && !allowTableLock;
  }

  String pipelineFile(String url, Duration minRuntime) {
    StringJoiner objects = new StringJoiner("\n");
    tableSettings.forEach(
        (target, settings) ->
            objects.add(
                "    - table: {%ssource_schema: dbo, source_table: %s, destination_table: %s, table_configuration: {allow_table_lock: %s, hash_columns: %s, %s}}"
                    .formatted(
                        databases().size() > 1 ? "source_catalog: " + target.database() + ", " : "",
                        target.source(),
                        target.name(),
                        allowTableLock,
                        target.hashed(),
                        settings)));
    return """
        name: proof
        connection: {url: '%s', user: sa, password: tailrace, time_zone: %s}
        storage: lake
        hash_key: %s
        smart_closure: {min_runtime: %s, max_runtime: %s}
        engine: {parallelism: %s, max_rows_per_batch: %s, poll_interval: 200ms}
        ingestion_definition:
          objects:
        %s
        """
        .formatted(
            url,
            zone,
            Hashes.KEY,
            minRuntime,
            minRuntime.plusMinutes(2),
            parallelism,
            batchRows,
            objects);
  }
}
