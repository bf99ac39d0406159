package io.tailrace.proof;

import io.tailrace.proof.oracle.Aliases;
import io.tailrace.proof.oracle.Method;
import io.tailrace.proof.oracle.Model;
import io.tailrace.proof.oracle.Row;
import io.tailrace.proof.oracle.Rows;
import io.tailrace.proof.oracle.Target;
import io.tailrace.proof.oracle.Timeline;
import io.tailrace.simulator.Simulator;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.StringJoiner;

/** One source database and its model. Nothing is captured or cleaned up until it is told to. */
final class Database {
  static final String MARKER_INSTANCE = "audit_marker";

  /** How the names of another CDC tool's instances start. */
  static final String OTHER_TOOL = "other_";

  final Aliases aliases = new Aliases();
  final String name;
  final List<SourceTable> tables;
  final Simulator server;
  final Model model;
  Session admin;
  Writers writers;
  private final Scenario scenario;
  private final Dice dice;

  Database(
      String name,
      Simulator server,
      Scenario scenario,
      Dice dice,
      java.time.Clock clock,
      int leastRows) {
    this.name = name;
    this.server = server;
    this.scenario = scenario;
    this.dice = dice;
    tables = scenario.tables().stream().filter(table -> table.database().equals(name)).toList();
    SplittableRandom random = dice.newStream();
    StringJoiner script = new StringJoiner("\nGO\n");
    script
        .add("CREATE DATABASE " + name)
        .add("CREATE AVAILABILITY GROUP ag_%s FOR DATABASE %1$s".formatted(name));
    script.add("USE " + name).add("CREATE SCHEMA audit");
    script.add(
        "ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION "
            + (scenario.snapshotIsolation() ? "ON" : "OFF"));
    script.add(
        "CREATE TABLE audit.marker (number int PRIMARY KEY, utc datetime2(3) DEFAULT SYSUTCDATETIME())");
    if (uses(Method.CDC)) {
      script.add("EXEC sys.sp_cdc_enable_db").add(enable("audit", "marker", MARKER_INSTANCE));
    }
    if (uses(Method.CHANGE_TRACKING)) {
      script.add("ALTER DATABASE CURRENT SET CHANGE_TRACKING = ON (AUTO_CLEANUP = OFF)");
    }
    Map<String, Model.Table> contents = new HashMap<>();
    for (SourceTable table : tables) {
      Model.Table first =
          table.firstRows(
              random, table.firstColumns(), Math.max(leastRows, random.nextInt(-3, 31)));
      contents.put(table.name(), first);
      script.add(table.script(first)).add(table.enable(table.name() + "_0"));
    }
    server.runScript(script.toString());
    admin = new Session(url(), aliases);
    model = new Model(contents, new Timeline(clock::instant, this::trackingVersion));
    openWriters();
  }

  static String enable(String schema, String table, String instance) {
    return "EXEC sys.sp_cdc_enable_table @source_schema = '%s', @source_name = '%s', @capture_instance = '%s', @role_name = NULL"
        .formatted(schema, table, instance);
  }

  String url() {
    return server.jdbcUrl(name);
  }

  /** Runs statements that may wait for a lock, in the server's names. */
  void run(String statements) {
    server.runScript("USE %s; %s".formatted(name, aliases.spell(statements)));
  }

  long trackingVersion() {
    return uses(Method.CHANGE_TRACKING)
        ? Long.parseLong(admin.query("SELECT CHANGE_TRACKING_CURRENT_VERSION()").get(0).get(0))
        : 0;
  }

  void captureAll() {
    capture(100_000);
  }

  /** Captures at most that many transactions, and tells the model their LSNs. */
  void capture(int transactions) {
    if (!uses(Method.CDC)) {
      return;
    }
    admin.attempt(
        "EXEC sys.sp_cdc_scan @maxtrans = %s, @maxscans = %s"
            .formatted(transactions, transactions > 100 ? 100 : 1));
    for (List<String> row :
        admin.query(
            """
            SELECT number, CONVERT(varchar(22), [__$start_lsn], 1), CONVERT(varchar(30), tran_end_time, 126),
              CONVERT(varchar(30), utc, 126)
            FROM cdc.audit_marker_CT JOIN cdc.lsn_time_mapping ON start_lsn = [__$start_lsn]
            WHERE [__$start_lsn] > %s"""
                .formatted(model.head().isEmpty() ? "0x00" : model.head()))) {
      dice.note("captured commit %s at %s, %s".formatted(row.toArray()));
      Instant written = LocalDateTime.parse(row.get(3)).toInstant(ZoneOffset.UTC);
      ZoneOffset offset = scenario.zone().getRules().getOffset(written);
      model.place(
          Integer.parseInt(row.get(0)),
          row.get(1),
          LocalDateTime.parse(row.get(2)).toInstant(offset));
    }
  }

  /** Takes a backup, and returns what restores it. No update may be running then. */
  Runnable backUp() {
    writers.endAll();
    captureAll();
    server.runScript("BACKUP DATABASE %s TO DISK = '%1$s.bak'".formatted(name));
    int number = model.nextNumber();
    String head = model.head();
    return () -> {
      writers.endAll();
      closeSessions();
      server.runScript(
          """
          ALTER DATABASE %s SET SINGLE_USER WITH ROLLBACK IMMEDIATE;
          RESTORE DATABASE %1$s FROM DISK = '%1$s.bak' WITH REPLACE, KEEP_CDC;"""
              .formatted(name));
      openSessions();
      model.restore(number, head);
    };
  }

  /** No update may be running. */
  void failOver() {
    writers.endAll();
    closeSessions();
    server.runScript("ALTER AVAILABILITY GROUP ag_%s FAILOVER".formatted(name));
    openSessions();
  }

  /** A commit on no replicated table, which lets the tables settle. */
  void commitElsewhere() {
    if (admin.attempt("BEGIN TRAN; " + Writers.commit(model))) {
      model.commit(List.of());
    }
  }

  /** The capture instances of a table that the pipeline should read, the oldest first. */
  List<String> instances(String table) {
    return allInstances(table).stream().filter(name -> !name.startsWith(OTHER_TOOL)).toList();
  }

  List<String> allInstances(String table) {
    return admin
        .query(
            "SELECT capture_instance FROM cdc.change_tables WITH (NOLOCK) WHERE source_object_id = OBJECT_ID('%s') ORDER BY object_id"
                .formatted(table))
        .stream()
        .map(row -> row.get(0))
        .toList();
  }

  /** The columns that a target can have. With CDC, those that the newest instance captures. */
  List<String> offeredColumns(Target target) {
    if (target.method() != Method.CDC) {
      return model.latest(target.source()).columns();
    }
    List<String> instances = instances(target.source());
    return admin
        .query(
            "SELECT column_name FROM cdc.captured_columns WHERE object_id = OBJECT_ID('cdc.%s_CT')"
                .formatted(instances.get(instances.size() - 1)))
        .stream()
        .map(row -> Aliases.firstName(row.get(0)))
        .toList();
  }

  /** The model is worth nothing unless the server agrees with it. */
  void requireModelMatches() {
    for (SourceTable table : tables) {
      Model.Table expected = model.latest(table.name());
      // The server spells the other types in its own way. The tables' rows vouch for those.
      List<String> columns =
          expected.columns().stream().filter(column -> ColumnType.of(column).isEmpty()).toList();
      List<Row> rows = new ArrayList<>();
      for (List<String> values :
          admin.query("SELECT " + String.join(", ", columns) + " FROM " + table.name())) {
        Row row = new Row(Map.of());
        for (int i = 0; i < values.size(); i++) {
          row = row.with(columns.get(i), values.get(i));
        }
        rows.add(row);
      }
      Rows.requireSame("The server's own " + table.name(), rows, expected.rows(), columns);
    }
  }

  void closeSessions() {
    writers.close();
    admin.close();
  }

  private boolean uses(Method method) {
    return tables.stream().anyMatch(table -> table.method() == method);
  }

  private void openSessions() {
    admin = new Session(url(), aliases);
    openWriters();
  }

  private void openWriters() {
    writers = new Writers(tables, model, dice, () -> new Session(url(), aliases));
  }
}
