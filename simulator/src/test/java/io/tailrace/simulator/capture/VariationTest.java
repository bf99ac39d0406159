package io.tailrace.simulator.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.simulator.endpoint.Variation;
import io.tailrace.simulator.engine.ServerFixture;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class VariationTest extends ServerFixture {
  private void vary(Variation... variations) throws SQLException {
    restart(builder -> builder.vary(variations));
  }

  /** The change rows of a statement on the seats (1, a), (2, b) and (3, c). */
  private List<String> seatChanges(String moreOfTag, String update) {
    sa.run(
        "EXEC sys.sp_cdc_enable_db; CREATE TABLE t (id int PRIMARY KEY, tag char(1) "
            + moreOfTag
            + ")");
    sa.run("INSERT t VALUES (1, 'a'), (2, 'b'), (3, 'c');" + enable("t", ""));
    capture(update);
    return changes("__$operation, id, tag");
  }

  @Test
  void anUpdateToTheSameValuesCanWriteRows() throws SQLException {
    vary(Variation.SAME_VALUE_UPDATE_CAPTURED);
    track("id int PRIMARY KEY, n int");
    capture(
        "INSERT t VALUES (1, 5)",
        "ALTER TABLE t ADD other int",
        "UPDATE t SET n = 5",
        "UPDATE t SET other = 1");
    assertThat(changes("__$operation, n, __$update_mask"))
        .containsExactly("2|5|03", "3|5|00", "4|5|00");
  }

  @Test
  void insertsCanComeFirstUnlessTheirKeyIsStillTaken() throws SQLException {
    vary(Variation.KEY_UPDATE_INSERTS_FIRST);
    assertThat(seatChanges("", "UPDATE t SET id = id + 1"))
        .containsExactly("2|4|c", "1|1|a", "1|2|b", "1|3|c", "2|2|a", "2|3|b");
  }

  @Test
  void anInsertWaitsForEveryUniqueKey() throws SQLException {
    vary(Variation.KEY_UPDATE_INSERTS_FIRST);
    assertThat(seatChanges("UNIQUE", "UPDATE t SET id = 9 WHERE id = 1"))
        .containsExactly("1|1|a", "2|9|a");
  }

  @Test
  void aKeyThatPassesToAnotherRowCanBeAnUpdate() throws SQLException {
    vary(Variation.KEY_UPDATE_COLLAPSED);
    assertThat(seatChanges("", "UPDATE t SET id = id + 1"))
        .containsExactly("1|1|a", "3|2|b", "4|2|a", "3|3|c", "4|3|b", "2|4|c");
  }

  @Test
  void aNewSpellingOfAKeyCanBeADeleteAndAnInsert() throws SQLException {
    vary(Variation.KEY_SPELLING_AS_DELETE_AND_INSERT, Variation.KEY_UPDATE_INSERTS_FIRST);
    track("code varchar(5) PRIMARY KEY, n int");
    capture("INSERT t VALUES ('ab', 1)", "UPDATE t SET code = 'Ab '", "UPDATE t SET n = 2");
    assertThat(changes("__$operation, code"))
        .containsExactly("2|ab", "1|ab", "2|Ab ", "3|Ab ", "4|Ab ");
  }

  @Test
  void aBeforeImageCanHoldUnchangedXmlAndShapes() throws SQLException {
    vary(Variation.XML_AND_SPATIAL_IN_BEFORE_IMAGE);
    track("n int, x xml, g geometry, body varchar(max)");
    capture("INSERT t VALUES (1, '<a/>', geometry::Point(1, 2, 0), 'b')", "UPDATE t SET n = 2");
    assertThat(changes("__$operation, x, g.STAsText(), body")).contains("3|<a/>|POINT (1 2)|NULL");
  }

  @Test
  void theMaskOfEightColumnsCanHaveTwoBytes() throws SQLException {
    vary(Variation.SPARE_MASK_BYTE);
    track("a int, b int, c int, d int, e int, f int, g int, h int");
    capture("INSERT t (a) VALUES (1)", "UPDATE t SET h = 1");
    assertThat(changes("__$update_mask, sys.fn_cdc_is_bit_set(8, __$update_mask)"))
        .containsExactly("00FF|1", "0080|1", "0080|1");
  }

  @Test
  void aTypeChangeCanWriteRows() throws SQLException {
    vary(Variation.TYPE_CHANGE_CAPTURED);
    track("id int PRIMARY KEY, n decimal(5, 2)");
    capture("INSERT t VALUES (1, 1.26), (2, NULL)", "ALTER TABLE t ALTER COLUMN n decimal(5, 1)");
    assertThat(changes("__$operation, id, n"))
        .containsExactly("2|1|1.3", "2|2|NULL", "3|1|1.3", "4|1|1.3");
  }

  @Test
  void aSwitchCanBeInTheHistory() throws SQLException {
    vary(Variation.SWITCH_IN_DDL_HISTORY);
    track("id int");
    capture("CREATE TABLE u (id int); INSERT u VALUES (1)", "ALTER TABLE u SWITCH TO t");
    assertThat(sa.run("SELECT ddl_command FROM cdc.ddl_history"))
        .containsExactly("ALTER TABLE u SWITCH TO t");
    assertThat(changes("id")).isEmpty();
  }

  @Test
  void aRestoreCanKeepTheFork() throws SQLException {
    vary(Variation.RESTORE_KEEPS_FORK);
    String fork =
        "recovery_fork_guid FROM sys.database_recovery_status WHERE database_id = DB_ID('shop')";
    String before = sa.value(fork);
    sa.run(
        "USE master; BACKUP DATABASE shop TO DISK = 'b'; RESTORE DATABASE shop FROM DISK = 'b' WITH REPLACE");
    assertThat(sa.value(fork)).isEqualTo(before);
  }

  @Test
  void theIdleIntervalIsASetting() throws SQLException {
    restart(builder -> builder.idleInterval(Duration.ofHours(1)));
    track("id int");
    capture();
    String before = maxLsn();
    clock.advance(Duration.ofMinutes(59));
    capture();
    assertThat(maxLsn()).isEqualTo(before);
    clock.advance(Duration.ofMinutes(1));
    capture();
    assertThat(maxLsn()).isGreaterThan(before);
  }

  @Test
  void aScanByHandIsRefusedWhileTheJobRuns() throws SQLException {
    vary(Variation.SCAN_REFUSED_WHILE_JOB_RUNS);
    track("id int");
    assertThat(sa.error("EXEC sys.sp_cdc_scan")).isEqualTo(22903);
    capture("EXEC sys.sp_cdc_stop_job", "INSERT t VALUES (1)");
    assertThat(changes("id")).containsExactly("1");
  }

  @Test
  void textOfAnotherCodePageCanBeCapturedWrongly() throws SQLException {
    vary(Variation.TEXT_THROUGH_DATABASE_CODE_PAGE);
    track("other varchar(9) COLLATE Cyrillic_General_CI_AS, own varchar(9), wide nvarchar(9)");
    capture("INSERT t VALUES (N'aж', N'é', N'ж')");
    assertThat(sa.run("SELECT * FROM t")).containsExactly("aж|é|ж");
    assertThat(changes("other, own, wide")).containsExactly("a?|é|ж");
  }

  @Test
  void aBitCanBeNullInADelete() throws SQLException {
    vary(Variation.BIT_NULL_IN_DELETE);
    track("id bit PRIMARY KEY, required bit NOT NULL, optional bit");
    capture("INSERT t VALUES (1, 1, 1)", "DELETE t");
    assertThat(changes("id, required, optional")).containsExactly("1|1|1", "1|NULL|1");
  }
}
