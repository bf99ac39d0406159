package io.tailrace.pipeline.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.pipeline.check.Checks;
import io.tailrace.pipeline.check.Finding;
import io.tailrace.simulator.Fault;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server that is slow to answer, or on which others hold locks. */
class BusyServerTest extends ModesTest {
  @BeforeEach
  void createTable() {
    source.simulator();
    source.table("t", "id int PRIMARY KEY, v int", "INSERT t VALUES (1, 1)");
  }

  @Test
  void aFirstLoginThatHangsIsTriedAgain() {
    CompletableFuture<Boolean> awake = new CompletableFuture<>();
    AtomicBoolean first = new AtomicBoolean(true);
    source
        .simulator()
        .onLogin(
            () -> {
              if (!first.getAndSet(false)) {
                awake.complete(true);
              }
              awake.join();
            });
    rig.set("connection", "{url: '%s;loginTimeout=2'}".formatted(source.url()));

    rig.run();

    rig.assertSame("t");
  }

  @ParameterizedTest
  @ValueSource(strings = {"CREATE TABLE loading (id int)", "SELECT id INTO loading FROM t"})
  void openDdlOnAnotherTableHoldsUpNeitherAnUpdateNorACheck(String ddl) throws SQLException {
    try (Connection other = source.connect();
        Statement statement = other.createStatement()) {
      statement.execute("BEGIN TRAN; " + ddl);

      rig.run();

      rig.assertSame("t");
      assertThat(Checks.run(rig.pipeline(), rig.environment(), new Cancellation()))
          .noneMatch(one -> one.level() == Finding.Level.PROBLEM);
    }
  }

  @Test
  void aLockThatOutlastsTheRetriesIsNamed() {
    source
        .simulator()
        .onRequest(
            request ->
                request.sql().contains(CHUNK_READ)
                    ? Fault.error(1222, "Timed out.")
                    : Fault.none());

    assertThat(rig.stop("dbo.t")).hasMessageContainingAll("was blocked", "holds the lock");
  }

  @Test
  void aDatabaseThatStaysAwayFailsTheUpdateOnceAndNotEachTable() {
    source.table("u", "id int PRIMARY KEY");
    rig.run();
    AtomicInteger polls = new AtomicInteger();
    source
        .simulator()
        .onRequest(
            request ->
                request.sql().contains(POLL) && polls.incrementAndGet() > 0
                    ? Fault.error(40613, "Not available.")
                    : Fault.none());

    assertThat(rig.update().error().orElseThrow().code()).isEqualTo(ErrorCode.SERVER_UNREACHABLE);
    assertThat(polls).hasValue(8);
  }

  @Test
  void changesAreReadPastALockWhereRowVersionsAreAllowed() throws SQLException {
    source.sql("ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON");
    rig.run();
    source.sql("INSERT t VALUES (2, 2)");
    try (Connection other = source.connect()) {
      AtomicBoolean locked =
          rig.once(
              CHANGE_READ,
              () -> {
                execute(
                    other,
                    "BEGIN TRAN; DECLARE @n int = (SELECT COUNT(*) FROM cdc.dbo_t_CT WITH (TABLOCKX))");
                return Fault.afterRows(2, () -> execute(other, "ROLLBACK"));
              });

      rig.run();

      assertThat(locked).isTrue();
      rig.assertSame("t");
    }
  }

  @Test
  void tilesArePlannedForTheirOwnRange() {
    rig.tiny(10).run();
    source.sql("INSERT t SELECT value, 0 FROM GENERATE_SERIES(2, 40)", "INSERT t VALUES (41, 0)");

    rig.run();

    assertThat(source.productRequests())
        .filteredOn(sql -> sql.contains("NTILE"))
        .isNotEmpty()
        .allMatch(sql -> sql.contains("OPTION (RECOMPILE, MAXDOP 1)"));
  }

  @Test
  void theSearchForDuplicatesMayOutlastTheSocketTimeout() {
    rig.configure("primary_keys: [v]")
        .set("connection", "{url: '%s;socketTimeout=1000'}".formatted(source.url()));
    source
        .simulator()
        .onRequest(
            request -> {
              if (request.sql().contains("AS repeated")) {
                source.simulator().runScript("WAITFOR DELAY '00:00:01.500'");
              }
              return Fault.none();
            });

    rig.run();

    assertThat(requests("AS repeated")).isPositive();
    rig.assertSame("t");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDeadlockInsideAnEnableIsRetriedAndTheFilegroupIsKept(boolean leavesAnInstance) {
    source.disable("t", "dbo_t");
    source.enable("t", "@filegroup_name = 'PRIMARY'");
    rig.configure("manage_capture_instances: true").run();
    source.sql("ALTER TABLE t ADD w int");
    AtomicBoolean failed = new AtomicBoolean();
    source
        .simulator()
        .onRequest(
            request -> {
              if (!request.program().equals("tailrace")
                  || !request.sql().contains("sp_cdc_enable_table")
                  || failed.getAndSet(true)) {
                return Fault.none();
              }
              if (leavesAnInstance) {
                source.simulator().runScript("USE " + source.database + "; " + request.sql());
              }
              return Fault.error(
                  22832,
                  "Could not update the metadata. The error returned was 1205: 'Rerun the transaction.'.");
            });

    rig.run();

    assertThat(failed).isTrue();
    assertThat(rig.messages("warning")).isEmpty();
    assertThat(source.rows("SELECT filegroup_name FROM cdc.change_tables"))
        .containsExactly("PRIMARY", "PRIMARY");
  }

  private static void execute(Connection connection, String sql) {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    } catch (SQLException failure) {
      throw new IllegalStateException(failure);
    }
  }
}
