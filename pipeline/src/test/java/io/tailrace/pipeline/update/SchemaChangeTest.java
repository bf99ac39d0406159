package io.tailrace.pipeline.update;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.event.Event;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.model.ScdType;
import io.tailrace.delta.DeltaSnapshot;
import io.tailrace.pipeline.testing.Lake;
import io.tailrace.simulator.Fault;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaChangeTest extends ModesTest {
  private static final String RESTARTED =
      "Direct Cdc Extraction has COMPLETED (reason=schema-change)";
  private static final String CONVERGED =
      "Direct Cdc Extraction has COMPLETED (reason=lag-converged)";

  @ParameterizedTest
  @EnumSource
  void theOlderInstanceIsReadBelowTheNewersStartAndTheNewerFromThere(ScdType mode) {
    useMode(mode);
    source.table("kit", "id int PRIMARY KEY");
    rig.run();
    source.apart("INSERT kit VALUES (1)", "ALTER TABLE kit ADD size int");
    source.enable("kit", "@capture_instance = N'kit_b'");
    source.apart("INSERT kit VALUES (2, 20)");
    rig.run();
    source.disable("kit", "dbo_kit");
    source.apart("INSERT kit VALUES (3, 30)");

    rig.run();

    assertThat(current("kit", "id", "size")).containsExactly("1,null", "2,20", "3,30");
    if (mode == ScdType.APPEND_ONLY) {
      assertThat(lake.rows("dbo/kit", "_operation", "id", "_capture_instance"))
          .filteredOn(row -> row.startsWith("2,"))
          .containsExactlyInAnyOrder("2,1,dbo_kit", "2,2,kit_b", "2,3,kit_b");
    } else if (mode == ScdType.SCD_TYPE_2) {
      assertThat(history("kit", "id", "size")).containsExactly("1,null*", "2,20*", "3,30*");
    }
  }

  @ParameterizedTest
  @EnumSource
  void anAddedColumnWithADefaultIsWarnedOfAndThenFilledIn(ScdType mode) {
    useMode(mode);
    source.table("van", "id int PRIMARY KEY", "INSERT van VALUES (1), (2)");
    rig.run();
    source.apart(
        "ALTER TABLE van ADD doors int NOT NULL DEFAULT 4",
        "UPDATE van SET doors = 5 WHERE id = 2");

    assertThat(rig.run().updates()).isEqualTo(2);

    assertThat(rig.messages("update_progress")).containsExactly(RESTARTED, CONVERGED);
    assertThat(rig.details("create_update").get(1).get("cause").asText())
        .isEqualTo("SCHEMA_CHANGE");
    source.sql(advisedStatement("doors"));
    rig.run();
    assertThat(current("van", "id", "doors")).containsExactly("1,4", "2,5");
    assertThat(rig.messages("warning")).isEmpty();

    // The delete of a row that is older than the column carries null for it.
    source.apart("DELETE van WHERE id = 1");
    rig.run();
    assertThat(current("van", "id", "doors")).containsExactly("2,5");
    if (mode == ScdType.SCD_TYPE_2) {
      assertThat(history("van", "id", "doors")).containsExactly("1,null", "2,null", "1,4", "2,5*");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aColumnIsWidenedDroppedAndAddedAgain(ScdType mode) {
    useMode(mode);
    source.table(
        "load_row",
        "id int PRIMARY KEY, n int, memo varchar(5)",
        "INSERT load_row VALUES (1, 7, 'x')");
    rig.run();
    source.apart(
        "INSERT load_row VALUES (3, 3, 'y')",
        "ALTER TABLE load_row ALTER COLUMN n bigint",
        "ALTER TABLE load_row DROP COLUMN memo",
        "INSERT load_row VALUES (2, 5000000000)");

    rig.run();

    assertThat(rig.messages("update_progress")).containsExactly(RESTARTED, RESTARTED, CONVERGED);
    assertThat(lake.schema("dbo/load_row")).startsWith("id integer", "n long", "memo string");
    assertThat(current("load_row", "id", "n", "memo"))
        .containsExactly("1,7,x", "2,5000000000,null", "3,3,y");

    source.apart("ALTER TABLE load_row ADD memo int", "UPDATE load_row SET memo = id");
    rig.refresh("dbo.load_row");
    assertThat(lake.schema("dbo/load_row")).contains("memo string");
    source.sql(advisedStatement("memo"));
    rig.run();

    assertThat(lake.schema("dbo/load_row")).contains("memo integer");
    assertThat(current("load_row", "id", "memo")).containsExactly("1,1", "2,2", "3,3");
    if (mode != ScdType.SCD_TYPE_1) {
      assertThat(lake.rows("dbo/load_row", "id", "memo__old1")).contains("1,x", "3,y");
    }
  }

  @Test
  void whatCameBeforeTheChangeIsCommittedWithThePositionAtTheDdl() {
    source.table("t", "id int PRIMARY KEY, old int");
    rig.run();
    source.apart("INSERT t VALUES (1, 1)", "ALTER TABLE t DROP COLUMN old", "INSERT t VALUES (2)");

    rig.run();

    Lsn ddl = Lsn.parse(source.rows("SELECT ddl_lsn FROM cdc.ddl_history").get(0));
    assertThat(Lake.state(DeltaSnapshot.open(lake.storage(), "dbo/t", 1)).position().lsn())
        .isEqualTo(ddl);
    assertThat(lake.rowsAt("dbo/t", 1)).containsExactly("1,1");
    assertThat(
            rig.events.stream().map(Event::eventType).filter(type -> !type.equals("cut_completed")))
        .containsExactly(
            "create_update",
            "flow_progress",
            "schema_change",
            "update_progress",
            "create_update",
            "flow_progress",
            "update_progress");
    assertThat(lake.rows("dbo/t")).containsExactlyInAnyOrder("1,1", "2,null");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "decimal(9,2) | ALTER TABLE t ALTER COLUMN v decimal(25,4) | v decimal(25,4) | 12.0000 | 34.0000",
        "int | ALTER TABLE t ALTER COLUMN v decimal(12,2) | v decimal(12,2) | 12.00 | 34.00",
        "varchar(20) | ALTER TABLE t ALTER COLUMN v varchar(5) | v string | 12 | 34",
        "bigint | ALTER TABLE t ALTER COLUMN v int | v long | 12 | 34",
        "int | ALTER TABLE t ALTER COLUMN v int NOT NULL | v integer | 12 | 34",
        "int | ALTER TABLE t ADD CONSTRAINT one_each UNIQUE (v) | v integer | 12 | 34",
        "int | ALTER TABLE t ADD extra int NULL | v integer | 12 | 34"
      })
  void aChangeThatKeepsEveryValueIsFollowed(
      String type, String ddl, String column, String kept, String added) {
    source.table("t", "id int PRIMARY KEY, v " + type, "INSERT t VALUES (1, '12'), (2, '0')");
    rig.run();
    source.apart(ddl, "UPDATE t SET v = '34' WHERE id = 2");

    assertThat(rig.run().rows()).isEqualTo(2);

    assertThat(lake.schema("dbo/t")).containsExactly("id integer", column);
    assertThat(lake.rows("dbo/t")).containsExactlyInAnyOrder("1," + kept, "2," + added);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SCD_TYPE_1 | int | varchar(9) | 1,12",
        "SCD_TYPE_2 | int | varchar(9) | 1,12",
        "APPEND_ONLY | int | varchar(9) | 1,12",
        "SCD_TYPE_1 | char(2) | char(4) | '1,12  '",
        "SCD_TYPE_1 | decimal(9,2) | decimal(9,0) | 1,12"
      })
  void aChangeThatCanRewriteValuesStopsTheTableUntilARefresh(
      ScdType mode, String from, String to, String row) {
    useMode(mode);
    source.table("t", "id int PRIMARY KEY, v " + from, "INSERT t VALUES (1, '12')");
    rig.run();
    source.apart("ALTER TABLE t ALTER COLUMN v " + to);

    TailraceException stop = rig.stop("dbo.t");

    assertThat(stop.code()).isEqualTo(ErrorCode.SCHEMA_CHANGE_INCOMPATIBLE);
    assertThat(stop).hasMessageContainingAll(from, to, "--full-refresh=dbo.t");
    assertThat(lake.table("dbo/t").version()).isZero();
    rig.refresh("dbo.t");
    assertThat(current("t", "id", "v")).containsExactly(row);
  }

  @Test
  void aTypeThatChangesBetweenThePollAndTheReadIsNoticed() {
    source.table("t", "id int PRIMARY KEY, v decimal(9,2)");
    rig.run();
    source.sql("INSERT t VALUES (1, 1.25)");
    rig.once(
        CHANGE_READ,
        () -> {
          source.sql("ALTER TABLE t ALTER COLUMN v decimal(12,4)", "INSERT t VALUES (2, 1.2345)");
          source.capture();
          return Fault.none();
        });

    rig.run();
    rig.run();

    assertThat(lake.rows("dbo/t")).containsExactlyInAnyOrder("1,1.2500", "2,1.2345");
  }

  @Test
  void aTableWithNoKeyGainsAndLosesColumns() {
    source.table("bag", "a int, b int", "INSERT bag VALUES (1, 1), (1, 2), (1, 2)");
    rig.run();
    source.apart(
        "DELETE bag WHERE b = 1", "ALTER TABLE bag DROP COLUMN b", "DELETE TOP (1) FROM bag");
    rig.run();
    assertThat(lake.rows("dbo/bag")).containsExactly("1,2");

    source.apart("ALTER TABLE bag ADD c int NOT NULL DEFAULT 4");
    rig.run();
    source.sql(advisedStatement("c"));
    rig.run();
    source.apart("INSERT bag VALUES (1, 5)");
    rig.run();

    assertThat(lake.rows("dbo/bag", "a", "c")).containsExactlyInAnyOrder("1,4", "1,5");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{schema: {source_schema: dbo}}",
        "{table: {source_schema: dbo, source_table: pier}}"
      })
  void aRenamedTableIsFollowed(String object) {
    rig.objects(object);
    source.table("pier", "id int PRIMARY KEY");
    rig.run();
    source.apart("EXEC sp_rename 'dbo.pier', 'quay'", "INSERT quay VALUES (5)");

    rig.run();

    assertThat(lake.rows("dbo/pier")).containsExactly("5");
    assertThat(lake.has("dbo/quay")).isFalse();
    assertThat(rig.messages("warning")).singleElement().asString().contains("dbo.pier", "dbo.quay");
    assertThat(rig.refresh("dbo.pier").rows()).isOne();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "EXEC sp_rename 'dbo.t.v', 'w', 'COLUMN'",
        "ALTER TABLE t DROP CONSTRAINT pk",
        "TRUNCATE TABLE t"
      })
  void whatTheServerRefusesLeavesTheTableAlone(String ddl) {
    source.table("t", "id int CONSTRAINT pk PRIMARY KEY, v int", "INSERT t VALUES (1, 1)");
    rig.run();

    assertThatThrownBy(() -> source.sql(ddl)).hasCauseInstanceOf(SQLException.class);

    assertThat(rig.run().updates()).isOne();
    rig.assertSame("t");
  }

  @Test
  void managedInstancesAreCreatedAndOnlyOwnOnesAreDropped() {
    rig.configure("manage_capture_instances: true");
    source.table("t", "id int PRIMARY KEY", "INSERT t VALUES (1)");
    rig.run();

    source.apart("ALTER TABLE t ADD a int NOT NULL DEFAULT 1");
    rig.run();
    rig.run();
    assertThat(lake.rows("dbo/t")).containsExactly("1,1");
    assertThat(instances()).hasSize(2).contains("dbo_t");
    String first = lake.state("dbo/t").origin().feed();

    source.apart("ALTER TABLE t ADD b int NOT NULL DEFAULT 2");
    rig.run();
    assertThat(rig.messages("warning"))
        .singleElement()
        .asString()
        .contains("sp_cdc_disable_table", "N'dbo_t'");
    source.disable("t", "dbo_t");
    rig.run();
    rig.run();

    assertThat(lake.rows("dbo/t")).containsExactly("1,1,2");
    assertThat(instances())
        .containsExactly(lake.state("dbo/t").origin().feed())
        .doesNotContain(first);
  }

  @Test
  void theProductWritesNothingToTheSourceUnlessItManagesInstances() {
    source.table("t", "id int PRIMARY KEY");
    rig.run();
    source.apart("ALTER TABLE t ADD a int");

    rig.run();

    assertThat(instances()).containsExactly("dbo_t");
  }

  private List<String> instances() {
    return source.rows("SELECT capture_instance FROM cdc.change_tables");
  }

  /** The statement in the last run's warning about a column. */
  private String advisedStatement(String column) {
    List<String> warnings = rig.messages("warning");
    assertThat(warnings).singleElement().asString().contains("does not capture " + column);
    return warnings.get(0).substring(warnings.get(0).indexOf("EXEC"));
  }

  @Test
  void aTypeChangedThereAndBackStopsTheTableUntilARefresh() {
    useMode(ScdType.SCD_TYPE_2);
    source.table("t", "id int PRIMARY KEY, v decimal(9,2), w int", "INSERT t VALUES (1, 1.25, 1)");
    rig.run();
    source.apart("INSERT t VALUES (2, 2, 2)");
    rig.run();
    source.apart(
        "ALTER TABLE t ALTER COLUMN v decimal(9,0)",
        "ALTER TABLE t ALTER COLUMN [V] decimal(12,2)");
    assertThat(rig.stop("dbo.t").code()).isEqualTo(ErrorCode.SCHEMA_CHANGE_INCOMPATIBLE);
    rig.refresh("dbo.t");
    source.apart(
        "ALTER TABLE t ALTER COLUMN v decimal(14,2)", "ALTER TABLE t ALTER COLUMN w bigint");
    rig.run();
    assertThat(history("t", "id", "v")).containsExactly("1,1.25", "1,1.00*", "2,2.00*");
  }

  @ParameterizedTest
  @EnumSource(names = {"SCD_TYPE_2", "APPEND_ONLY"})
  void aRefreshAfterATypeChangeKeepsTheChangesBeforeIt(ScdType mode) {
    useMode(mode);
    source.table("t", "id int PRIMARY KEY, v int", "INSERT t VALUES (1, 1)");
    rig.run();
    source.apart(
        "INSERT t VALUES (2, 2)",
        "DELETE t WHERE id = 2",
        "ALTER TABLE t ALTER COLUMN v varchar(9)");
    rig.stop("dbo.t");
    rig.refresh("dbo.t");
    assertThat(lake.rows("dbo/t", "id")).contains("2");
    assertThat(current("t", "id", "v")).containsExactly("1,1");
  }

  @Test
  void aDropCountsOnlyFromItsOwnStatement() {
    useMode(ScdType.SCD_TYPE_2);
    source.table("t", "id int PRIMARY KEY, b int", "INSERT t VALUES (1, 1)");
    rig.run();
    source.apart("ALTER TABLE t ADD x int", "UPDATE t SET b = NULL", "ALTER TABLE t DROP COLUMN b");
    rig.run();
    assertThat(history("t", "id", "b")).containsExactly("1,1", "1,null*");
  }

  @Test
  void aTypeChangeThatManyRangesMeetIsOneSurprise() {
    source.table("t", "id int PRIMARY KEY, v decimal(9,2)");
    rig.run();
    rig.tiny(1000).set("engine", "{parallelism: 4, poll_interval: 50ms}");
    for (int i = 0; i < 8; i++) {
      source.sql("INSERT t VALUES (" + i + ", 1.25)");
    }
    rig.once(
        "NTILE",
        () -> {
          source.sql("ALTER TABLE t ALTER COLUMN v decimal(12,4)");
          source.capture();
          return Fault.none();
        });
    rig.run();
    rig.assertSame("t");
  }

  @Test
  void aRenamedTableIsRefreshedByEitherName() {
    source.table("pier", "id int PRIMARY KEY, v int", "INSERT pier VALUES (1, 1)");
    rig.run();
    source.apart("EXEC sp_rename 'dbo.pier', 'quay'", "ALTER TABLE quay ALTER COLUMN v varchar(9)");
    assertThat(rig.stop("dbo.pier")).hasMessageContaining("--full-refresh=dbo.quay");
    assertThat(rig.refresh("dbo.quay").rows()).isOne();
    assertThat(rig.refresh("dbo.pier").rows()).isOne();
  }

  @Test
  void aNameThatPassesToATableWithoutCdcStopsItsDestination() {
    source.table("t", "id int PRIMARY KEY", "INSERT t VALUES (1)");
    rig.run();
    source.apart(
        "EXEC sp_rename 'dbo.t', 't_old'", "CREATE TABLE dbo.t (id int)", "INSERT t VALUES (2)");
    assertThat(rig.stop("dbo.t").code()).isEqualTo(ErrorCode.CDC_NOT_ENABLED);
  }
}
