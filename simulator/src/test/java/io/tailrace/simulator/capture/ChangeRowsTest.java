package io.tailrace.simulator.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.simulator.engine.ServerFixture;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ChangeRowsTest extends ServerFixture {
  @Test
  void everyChangeOfATransactionHasItsCommand() {
    track("id int PRIMARY KEY, v int");
    capture("BEGIN TRAN; INSERT t VALUES (1, 5); UPDATE t SET v = 6; DELETE t; COMMIT");

    assertThat(changes("__$command_id, __$operation, id, v"))
        .containsExactly("1|2|1|5", "2|3|1|5", "2|4|1|6", "3|1|1|6");
    assertThat(Set.copyOf(changes("__$start_lsn, __$command_id, __$seqval"))).hasSize(3);
  }

  @Test
  void whatIsRolledBackIsNeverCaptured() {
    track("id int PRIMARY KEY");
    assertThat(sa.error("INSERT t VALUES (1), (1)")).isEqualTo(2627);
    capture(
        "BEGIN TRAN; INSERT t VALUES (2); ROLLBACK",
        "BEGIN TRAN; INSERT t VALUES (3); SAVE TRAN s; INSERT t VALUES (4); ROLLBACK TRAN s; COMMIT");
    assertThat(changes("id")).containsExactly("3");
  }

  @Test
  void theShapeOfAChangeTable() {
    track("id int IDENTITY PRIMARY KEY, stamp rowversion");

    assertThat(
            sa.run(
                """
                SELECT name, TYPE_NAME(user_type_id), max_length, is_nullable, is_identity
                FROM sys.columns WHERE object_id = OBJECT_ID('cdc.dbo_t_CT') ORDER BY column_id"""))
        .containsExactly(
            "__$start_lsn|binary|10|0|0",
            "__$end_lsn|binary|10|1|0",
            "__$seqval|binary|10|0|0",
            "__$operation|int|4|0|0",
            "__$update_mask|varbinary|128|1|0",
            "id|int|4|1|0",
            "stamp|binary|8|1|0",
            "__$command_id|int|4|1|0");
    assertThat(
            sa.run(
                """
                SELECT COL_NAME(c.object_id, c.column_id) FROM sys.indexes i
                JOIN sys.index_columns c ON c.object_id = i.object_id AND c.index_id = i.index_id
                WHERE i.object_id = OBJECT_ID('cdc.dbo_t_CT') AND i.type = 1 AND i.is_unique = 1
                ORDER BY c.key_ordinal"""))
        .containsExactly("__$start_lsn", "__$command_id", "__$seqval", "__$operation");
    capture("INSERT t DEFAULT VALUES");
    assertThat(changes("id, stamp")).isEqualTo(sa.run("SELECT id, stamp FROM t"));
  }

  @Test
  void twoInstancesNumberOneChangeDifferently() {
    track("id int PRIMARY KEY, v int");
    sa.run(enable("t", ", @capture_instance = 'b'"));
    capture("BEGIN TRAN; INSERT t VALUES (1, 5); UPDATE t SET v = 6; DELETE t; COMMIT");

    assertThat(changes("__$command_id")).containsExactly("1", "3", "3", "5");
    assertThat(changes("b", "__$command_id")).containsExactly("2", "4", "4", "6");
  }

  @Test
  void aKeyUpdateIsADeleteAndAnInsert() {
    track("id int PRIMARY KEY, code int UNIQUE");
    capture(
        "INSERT t VALUES (1, 10), (2, 20)",
        "UPDATE t SET code = 11 WHERE id = 1",
        "UPDATE t SET id = id + 1");

    assertThat(changes("__$operation, id, code").subList(2, 8))
        .containsExactly("1|1|10", "2|1|11", "1|1|11", "1|2|20", "2|2|11", "2|3|20");
    List<String> sequence = changes("__$seqval");
    assertThat(sequence.get(2)).isEqualTo(sequence.get(3));
    assertThat(changes("__$command_id").subList(2, 4)).containsExactly("1", "2");
    assertThat(sequence.get(4)).isNotEqualTo(sequence.get(6));
  }

  @Test
  void aTableNeedsNoKeyAndALaterOneIsIgnored() {
    track("id int NOT NULL");
    capture("INSERT t VALUES (1)", "UPDATE t SET id = 2", "ALTER TABLE t ADD PRIMARY KEY (id)");

    assertThat(changes("__$operation, id")).containsExactly("2|1", "3|1", "4|2");
    assertThat(sa.value("index_name, supports_net_changes FROM cdc.change_tables"))
        .isEqualTo("NULL|0");
  }

  @Test
  void theMaskCountsOrdinalsFromItsLastByte() {
    sa.run(
        "EXEC sys.sp_cdc_enable_db; CREATE TABLE t (skipped int, a int, b int, c int, d int, e int, f int, g int, h int, i int)");
    sa.run(enable("t", ", @captured_column_list = N'a, [b],\"c\", d, e, f, g, h, i'"));
    capture("INSERT t (a) VALUES (1)", "UPDATE t SET b = 1, i = 1", "DELETE t");

    assertThat(changes("__$update_mask")).containsExactly("01FF", "0102", "0102", "01FF");
    assertThat(
            sa.value(
                "sys.fn_cdc_is_bit_set(9, 0x0102), sys.fn_cdc_is_bit_set(1, 0x0102), sys.fn_cdc_has_column_changed('dbo_t', 'b', 0x0102)"))
        .isEqualTo("1|0|1");
  }

  @Test
  void aComputedColumnHasABitButNoValue() {
    track("v int, twice AS v * 2 PERSISTED, stamp rowversion, other int");
    capture("INSERT t (v) VALUES (3)", "UPDATE t SET other = 1");

    assertThat(changes("__$update_mask, twice")).containsExactly("0F|NULL", "0C|NULL", "0C|NULL");
    assertThat(sa.value("twice FROM t")).isEqualTo("6");
  }

  @Test
  void anUpdateOfUncapturedColumnsWritesNothing() {
    track("id int PRIMARY KEY");
    capture("ALTER TABLE t ADD v int", "INSERT t VALUES (1, 1)");
    String before = maxLsn();
    capture("UPDATE t SET v = 2");

    assertThat(changes("__$operation")).containsExactly("2");
    assertThat(maxLsn()).isEqualTo(before);
  }

  @Test
  void largeValuesAreLeftOutOfBeforeImages() {
    track("v int, body nvarchar(max), old text");
    capture(
        "INSERT t VALUES (0, 'a', 'x')",
        "UPDATE t SET v = 1",
        "UPDATE t SET body = 'b', old = 'y'",
        "DELETE t");

    assertThat(changes("__$operation, body, old"))
        .containsExactly("2|a|x", "3|NULL|NULL", "4|a|x", "3|a|NULL", "4|b|y", "1|b|NULL");
  }

  @Test
  void aLargeWriteFailsUntilTheLimitIsLifted() {
    track("body varchar(max)");
    String insert = "INSERT t VALUES (REPLICATE(CAST('x' AS varchar(max)), 65537))";
    assertThat(sa.error(insert)).isEqualTo(7139);
    capture("EXEC sp_configure 'max text repl size', -1; RECONFIGURE", insert);
    assertThat(changes("LEN(body)")).containsExactly("65537");
  }

  @Test
  void aComputedKeyLeavesChangeRowsWithoutOne() {
    track("v int NOT NULL, id AS v + 1 PERSISTED PRIMARY KEY");
    capture("INSERT t VALUES (1)");
    assertThat(changes("v, id")).containsExactly("1|NULL");
  }

  @Test
  void sparseAndXmlAreCapturedButNotColumnSetsOrColumnstores() {
    track("extra int SPARSE NULL, document xml");
    capture("INSERT t VALUES (9, '<a b=\"1\"/>')");
    assertThat(changes("extra, document")).containsExactly("9|<a b=\"1\"/>");

    sa.run("CREATE TABLE wide (a int SPARSE, everything xml COLUMN_SET FOR ALL_SPARSE_COLUMNS)");
    sa.run(
        "CREATE TABLE facts (a int); CREATE CLUSTERED COLUMNSTORE INDEX c ON facts; INSERT facts VALUES (1), (1)");
    assertThat(sa.value("COUNT(*) FROM facts WHERE a = 1")).isEqualTo("2");
    assertThat(sa.error(enable("wide", ""))).isEqualTo(22854);
    assertThat(sa.error(enable("facts", ""))).isEqualTo(22832);
  }

  @Test
  void hiddenPeriodColumnsAreCaptured() {
    track(
        """
        id int PRIMARY KEY, since datetime2 GENERATED ALWAYS AS ROW START HIDDEN,
        until datetime2 GENERATED ALWAYS AS ROW END HIDDEN, PERIOD FOR SYSTEM_TIME (since, until)""");
    capture("INSERT t VALUES (1)");

    assertThat(sa.value("* FROM t")).isEqualTo("1");
    assertThat(changes("YEAR(since), YEAR(until)")).containsExactly("2025|9999");
  }

  @Test
  void theFunctionLeavesOutTheCommandId() {
    track("id int PRIMARY KEY, v int");
    capture("INSERT t VALUES (1, 5)", "UPDATE t SET v = 6");
    String from =
        " FROM cdc.fn_cdc_get_all_changes_dbo_t(sys.fn_cdc_get_min_lsn('dbo_t'), sys.fn_cdc_get_max_lsn(), N'all";

    assertThat(sa.run("SELECT __$operation, v" + from + "')")).containsExactly("2|5", "4|6");
    assertThat(sa.run("SELECT __$operation, v" + from + " update old')"))
        .containsExactly("2|5", "3|5", "4|6");
    assertThat(sa.error("SELECT __$command_id" + from + "')")).isEqualTo(207);
  }

  @Test
  void everyBadArgumentOfTheFunctionIs313() {
    track("id int PRIMARY KEY");
    capture("INSERT t VALUES (1)");
    for (String arguments :
        List.of(
            "NULL, @max, 'all'",
            "sys.fn_cdc_decrement_lsn(@min), @max, 'all'",
            "@min, sys.fn_cdc_increment_lsn(@max), 'all'",
            "@max, @min, 'all'",
            "@min, @max, 'some'")) {
      assertThat(
              sa.error(
                  "DECLARE @min binary(10) = sys.fn_cdc_get_min_lsn('dbo_t'), @max binary(10) = sys.fn_cdc_get_max_lsn();"
                      + "SELECT * FROM cdc.fn_cdc_get_all_changes_dbo_t("
                      + arguments
                      + ")"))
          .as(arguments)
          .isEqualTo(313);
    }
  }

  @Test
  void netChangesGiveOneRowForEachKey() {
    sa.run(
        "EXEC sys.sp_cdc_enable_db; CREATE TABLE t (id int PRIMARY KEY, v int); INSERT t VALUES (1, 0), (2, 0);"
            + enable("t", ""));
    capture("INSERT t VALUES (3, 0), (4, 0)", "UPDATE t SET v = 1", "DELETE t WHERE id IN (2, 4)");

    assertThat(
            sa.run(
                """
                SELECT id, __$operation, v FROM cdc.fn_cdc_get_net_changes_dbo_t(
                  sys.fn_cdc_get_min_lsn('dbo_t'), sys.fn_cdc_get_max_lsn(), 'all') ORDER BY id"""))
        .containsExactly("1|4|1", "2|1|1", "3|2|1");
  }
}
