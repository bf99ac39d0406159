package io.tailrace.pipeline.methods;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.event.Event;
import io.tailrace.pipeline.update.UpdateListener;
import io.tailrace.pipeline.update.UpdateRequest;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CursorTest extends MethodTest {
  private static final String BY_TIME = "query_based_connector_config: {cursor_columns: [at]}";

  @ParameterizedTest
  @ValueSource(strings = {"SCD_TYPE_1", "APPEND_ONLY"})
  void aRowversionLosesNoRowOfATransactionThatWasOpen(String mode) throws SQLException {
    source.sql(
        "ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON",
        "CREATE TABLE t (id int PRIMARY KEY, rv rowversion)",
        "INSERT t (id) VALUES (1)");
    one("query_based_connector_config: {cursor_columns: [rv]}, scd_type: " + mode);
    for (int id : List.of(10, 20)) {
      try (Connection other = source.connect();
          Statement open = other.createStatement()) {
        open.execute("BEGIN TRAN; INSERT t (id) VALUES (" + id + ")");
        source.sql("INSERT t (id) VALUES (" + (id + 1) + ")");
        rig.run();
        open.execute("COMMIT");
      }
      rig.run();
      assertRows("id");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "SCD_TYPE_1, datetime2(7)",
    "SCD_TYPE_2, datetime",
    "APPEND_ONLY, datetimeoffset(7)",
    "APPEND_ONLY, smalldatetime",
    "SCD_TYPE_1, date"
  })
  void aTimeLooksBackAndRowsThatDidNotChangeAreDropped(String mode, String type) {
    source.sql(
        "CREATE TABLE t (id int PRIMARY KEY, at %s)".formatted(type),
        "INSERT t VALUES (1, '2020-01-02T00:01:00'), (2, '2019-01-01T00:00:00')");
    one(BY_TIME + ", scd_type: " + mode).run();
    rig.run();
    assertThat(version()).isZero();

    source.sql("INSERT t VALUES (3, '2020-01-01T23:58:00'), (4, '2020-01-02T00:01:00')");
    rig.run();
    rig.run();

    assertRows("id");
    assertThat(version()).isEqualTo(1);
  }

  @Test
  void theSeventhDigitCounts() {
    source.sql(
        "CREATE TABLE t (id int PRIMARY KEY, at datetime2(7))",
        "INSERT t VALUES (1, '2020-01-01 00:00:00.0000001'), (2, '2020-01-01 00:00:00.0000008')");
    one(BY_TIME + ", cursor_lookback: 0s").run();
    source.sql(
        "INSERT t VALUES (3, '2020-01-01 00:00:00.0000008'), (4, '2020-01-01 00:00:00.0000009')");

    assertThat(rig.run().rows()).isEqualTo(3);

    assertRows("id");
  }

  @Test
  void aTimeInTheFutureDoesNotTakeTheCursorWithIt() {
    source.sql(
        "CREATE TABLE t (id int PRIMARY KEY, at datetime2)",
        "INSERT t VALUES (1, '2020-01-01'), (2, '9999-12-31')");
    one(BY_TIME).run();
    source.sql("INSERT t VALUES (3, '2020-06-01')");

    rig.run();

    assertRows("id");
  }

  @Test
  void aLogWithNoKeyCountsItsIdenticalRows() {
    source.sql("CREATE TABLE t (at int, v int)", "INSERT t VALUES (1, 1), (2, 2), (2, 2)");
    one(BY_TIME + ", scd_type: APPEND_ONLY").run();
    source.sql("INSERT t VALUES (2, 2), (3, 3)");

    rig.run();
    rig.run();

    assertRows("at,v");
  }

  @Test
  void aConditionMarksRowsAsDeleted() {
    source.sql(
        "CREATE TABLE t (id int PRIMARY KEY, at int, gone bit)",
        "INSERT t VALUES (1, 1, 0), (2, 1, 1), (3, 1, NULL)");
    one("query_based_connector_config: {cursor_columns: [at], deletion_condition: 'gone = true'}")
        .run();
    assertThat(lake.rows("dbo/t", "id")).containsExactlyInAnyOrder("1", "3");
    source.sql("UPDATE t SET gone = 1 - gone, at = 2");

    rig.run();

    assertThat(lake.rows("dbo/t", "id")).containsExactlyInAnyOrder("2", "3");
  }

  @Test
  void deletesAreFoundByKeysAloneOnceTheirIntervalHasPassed() {
    source.sql(
        "CREATE TABLE t (id int PRIMARY KEY, payload int, rv rowversion)",
        "INSERT t (id, payload) SELECT value, value FROM GENERATE_SERIES(1, 40)");
    one(BY_ROWVERSION.replace(": 0", ": 3600")).tiny(7).run();
    source.sql("DELETE t WHERE id % 3 = 0");
    rig.run();
    assertThat(lake.rows("dbo/t")).hasSize(40);
    long wholeRows = requests("[payload]");
    long chunks = requests(CHUNK_READ);

    one(BY_ROWVERSION).run();

    assertRows("id,payload");
    assertThat(requests("[payload]")).isEqualTo(wholeRows);
    assertThat(requests(CHUNK_READ) - chunks).isGreaterThan(3);
  }

  @Test
  void aViewIsFollowedByItsDeclaredKeyWhichMustStayUnique() {
    source.sql(
        "CREATE TABLE base (id int, at int, v int)",
        "INSERT base VALUES (1, 1, 1)",
        "CREATE VIEW t AS SELECT id, at, v * 2 AS twice FROM base");
    one(BY_TIME);
    assertThat(rig.stop("dbo.t").code()).isEqualTo(ErrorCode.KEY_INVALID);
    one(BY_TIME + ", primary_keys: [id]").run();
    source.apart(
        "ALTER VIEW t AS SELECT v * 3 AS thrice, id, at FROM base", "INSERT base VALUES (2, 2, 2)");
    rig.run();
    assertRows("id,at,thrice");

    source.sql("INSERT base VALUES (1, 3, 3)");

    assertThat(rig.stop("dbo.t").code()).isEqualTo(ErrorCode.KEY_NOT_UNIQUE);
  }

  @Test
  void aLargeBacklogIsSplitByKey() {
    source.sql("CREATE TABLE t (id int PRIMARY KEY, at int)");
    one(BY_TIME).tiny(10).run();
    source.sql("INSERT t SELECT value, 1 FROM GENERATE_SERIES(1, 50)");

    rig.run();

    assertThat(rig.details("flow_progress").get(0).get("ranges")).hasSize(5);
    assertRows("id,at");
  }

  @Test
  void aContinuousUpdateReadsAtItsInterval() {
    source.sql(
        "CREATE TABLE t (id int PRIMARY KEY, at int)",
        "INSERT t VALUES (1, 1)",
        "CREATE TABLE hourly (id int)");
    rig.objects(
        item("t", BY_TIME + ", read_interval: 100ms"),
        item("hourly", "replication_method: FULL_TABLE, read_interval: 1h"));
    Cancellation stop = new Cancellation();
    AtomicInteger loaded = new AtomicInteger();

    rig.updater()
        .run(
            new UpdateRequest(
                UpdateRequest.Cause.API_CALL, List.of(), false, List.of(), Optional.empty(), true),
            new UpdateListener() {
              @Override
              public void onEvent(Event event) {
                if (event.eventType().equals("operation_progress")
                    && loaded.incrementAndGet() == 2) {
                  source.sql("INSERT hourly VALUES (1); INSERT t VALUES (2, 2)");
                } else if (event.eventType().equals("flow_progress")) {
                  stop.cancel();
                }
              }
            },
            stop);

    assertRows("id,at");
    assertThat(lake.rows("dbo/hourly")).isEmpty();
  }
}
