package io.tailrace.pipeline.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.model.Names;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NamesTest extends ModesTest {
  private static final List<String> HOSTILE =
      List.of(
          "x]; DROP TABLE canary; --",
          "x'; DROP TABLE canary; --",
          "../../../escape",
          "a?b /* c",
          "%s %1$d $1 \\",
          "{call x} {d '1'} \"q\"",
          "line\\\nbreak",
          "__$place");

  @ParameterizedTest
  @ValueSource(strings = {"SCD_TYPE_1", "SCD_TYPE_2", "APPEND_ONLY"})
  void namesThatNeedQuotingOrTheirCase(String mode) throws Exception {
    reopen("COLLATE Latin1_General_CS_AS", null);
    source.sql(
        "CREATE SCHEMA [v1.2]",
        "CREATE TABLE [v1.2].[lot]]s] ([select] int PRIMARY KEY, [it's] int, [größe] int)",
        "EXEC sys.sp_cdc_enable_table @source_schema = N'v1.2', @source_name = N'lot]s', @role_name = NULL, @capture_instance = N'feed_é'",
        "INSERT [v1.2].[lot]]s] VALUES (1, 2, 3)");
    source.table("Tray", "id int PRIMARY KEY", "INSERT Tray VALUES (1)");
    source.table("tray", "id int PRIMARY KEY", "INSERT tray VALUES (2)");
    String configuration = ", table_configuration: {scd_type: " + mode + "}}}";
    rig.objects(
        "{schema: {source_schema: 'v1.2'" + configuration,
        "{schema: {source_schema: dbo" + configuration,
        "{table: {source_schema: dbo, source_table: tray, destination_table: small_tray"
            + configuration);
    load();
    source.sql("INSERT [v1.2].[lot]]s] VALUES (4, 5, 6)");
    rig.run();

    assertThat(lake.rows("v1_2/lot_s", "select", "it's", "größe"))
        .containsExactlyInAnyOrder("1,2,3", "4,5,6");
    assertThat(lake.rows("dbo/Tray", "id")).containsExactly("1");
    assertThat(lake.rows("dbo/small_tray", "id")).containsExactly("2");
  }

  @Test
  void aDatabaseNameMayNeedQuoting() {
    source
        .simulator()
        .runScript(
            """
        CREATE DATABASE [yard-2]
        GO
        USE [yard-2];
        CREATE TABLE t (id int PRIMARY KEY); INSERT t VALUES (1);
        EXEC sys.sp_cdc_enable_db;
        EXEC sys.sp_cdc_enable_table @source_schema = 'dbo', @source_name = 't', @role_name = NULL;
        EXEC sys.sp_cdc_scan;""");
    rig.set("connection", "{url: '%s'}".formatted(source.url().replace(source.database, "yard-2")))
        .run();

    assertThat(lake.rows("dbo/t")).containsExactly("1");
  }

  @Test
  void tablesThatDifferOnlyInCaseDoNotShareAFolder() throws Exception {
    reopen("COLLATE Latin1_General_CS_AS", null);
    source.table("Tray", "id int PRIMARY KEY");
    source.table("tray", "id int PRIMARY KEY");
    source.capture();

    assertThat(rig.update().tables())
        .extracting(table -> table.error().orElseThrow().code())
        .containsExactly(ErrorCode.NAME_COLLISION, ErrorCode.NAME_COLLISION);
    assertThat(rig.folder.resolve("lake/dbo")).doesNotExist();
  }

  @Test
  void namesThatParquetRefusesAreKept() {
    source.table(
        "t", "id int PRIMARY KEY, [Net Weight (kg)] int, [a,b] int", "INSERT t VALUES (1, 2, 3)");
    for (String schema : List.of("north", "south")) {
      source.sql(
          "CREATE SCHEMA " + schema,
          "CREATE TABLE %s.stock (id varchar(5) PRIMARY KEY); INSERT %1$s.stock VALUES ('%1$s')"
              .formatted(schema),
          "EXEC sys.sp_cdc_enable_table @source_schema = '%s', @source_name = 'stock', @role_name = NULL"
              .formatted(schema));
    }
    everyMode("t");
    load();
    source.sql("UPDATE t SET [a,b] = 4");
    rig.run();
    for (String mode : MODES) {
      assertThat(lake.rows(mode + "/t", "Net Weight (kg)", "a,b")).contains("2,4");
    }

    rig.objects(
            "{schema: {source_schema: north}}",
            "{schema: {source_schema: south}}",
            "{schema: {source_schema: dbo, table_configuration: {column_names: portable}}}")
        .run();
    assertThat(lake.rows("north/stock")).containsExactly("north");
    assertThat(lake.rows("south/stock")).containsExactly("south");
    assertThat(lake.rows("dbo/t", "Net_Weight__kg_", "a_b")).containsExactly("2,4");
  }

  @ParameterizedTest
  @CsvSource({
    "SCD_TYPE_1,Val,val",
    "SCD_TYPE_2,__end_at,__END_AT",
    "APPEND_ONLY,_Operation,_operation"
  })
  void columnsThatCollideStopBeforeAnyWrite(String mode, String column, String other)
      throws Exception {
    reopen("COLLATE Latin1_General_CS_AS", null);
    source.table(
        "t", "id int PRIMARY KEY, val int, " + column + " int", "INSERT t (id) VALUES (1)");

    assertThat(rig.configure("scd_type: " + mode).stop("dbo.t"))
        .hasMessageContainingAll(column, other, "exclude_columns");
    assertThat(rig.folder.resolve("lake/dbo")).doesNotExist();
  }

  /** Each is the name of a table, of its key, of a large column and of its capture instance. */
  @ParameterizedTest
  @ValueSource(strings = {"SCD_TYPE_1", "APPEND_ONLY"})
  void hostileNamesStayText(String mode) throws IOException {
    source.sql("CREATE TABLE canary (id int); INSERT canary VALUES (7)");
    for (int i = 0; i < HOSTILE.size(); i++) {
      String name = i + HOSTILE.get(i);
      source.sql(
          "CREATE TABLE %s (%s int PRIMARY KEY, %1$s varchar(max))"
              .formatted(quoted(name), quoted(HOSTILE.get(i))),
          "INSERT %s VALUES (1, 'a'), (2, 'b')".formatted(quoted(name)),
          "DECLARE @name sysname = CAST(0x%s AS nvarchar(128));"
                  .formatted(HexFormat.of().formatHex(name.getBytes(StandardCharsets.UTF_16LE)))
              + "EXEC sys.sp_cdc_enable_table @source_schema = 'dbo', @source_name = @name, @role_name = NULL");
    }
    rig.configure("scd_type: " + mode);
    chunksOfOneRow();
    load();
    for (int i = 0; i < HOSTILE.size(); i++) {
      source.sql("INSERT %s VALUES (3, 'c')".formatted(quoted(i + HOSTILE.get(i))));
    }
    rig.run();

    for (int i = 0; i < HOSTILE.size(); i++) {
      String name = i + HOSTILE.get(i);
      assertThat(lake.rows("dbo/" + Names.folder(name), HOSTILE.get(i), name))
          .containsExactlyInAnyOrder("1,a", "2,b", "3,c");
    }
    assertThat(source.rows("SELECT id FROM canary")).containsExactly("7");
    assertThat(folder.toFile().list())
        .containsExactlyInAnyOrder("lake", "pipeline.yaml", "sql.jsonl");
    assertThat(folder.resolve("lake").toFile().list())
        .containsExactlyInAnyOrder("dbo", "_tailrace");
  }

  @Test
  void aNameThatTheDriverWouldRewriteStopsOnlyItsTable() {
    source
        .simulator()
        .runScript(
            "USE %s; CREATE TABLE t (id int PRIMARY KEY, [a{limit 1}] int, a int); INSERT t VALUES (1, 2, 3), (4, 5, 6)"
                .formatted(source.database));
    source.enable("t", "");
    source.table("other", "id int PRIMARY KEY", "INSERT other VALUES (1)");

    assertThat(rig.stop("dbo.t")).hasMessageContainingAll("{limit 1}", "leave it out");
    rig.assertSame("other");

    rig.objects(
            "{table: {source_schema: dbo, source_table: t, table_configuration: {exclude_columns: ['a{limit 1}']}}}")
        .run();
    assertThat(lake.rows("dbo/t")).containsExactlyInAnyOrder("1,3", "4,6");
  }

  private static String quoted(String name) {
    return "[" + name.replace("]", "]]") + "]";
  }
}
