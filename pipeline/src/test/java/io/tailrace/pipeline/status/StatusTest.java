package io.tailrace.pipeline.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.engine.table.TableReport;
import io.tailrace.pipeline.testing.Rig;
import io.tailrace.pipeline.testing.RigTest;
import io.tailrace.pipeline.update.Environment;
import io.tailrace.pipeline.update.UpdateListener;
import io.tailrace.pipeline.update.UpdateReport;
import io.tailrace.pipeline.update.UpdateRequest;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class StatusTest extends RigTest {
  private PipelineStatus offline() {
    return Statuses.ofLake(rig.pipeline(), lake.storage());
  }

  private PipelineStatus online() {
    return Statuses.withSource(rig.pipeline(), Environment.of(rig.pipeline()), new Cancellation());
  }

  private static List<String> states(PipelineStatus status) {
    return status.tables().stream().map(table -> table.name() + " " + table.state()).toList();
  }

  private void settle() {
    rig.run();
    source.apart("INSERT dbo.a VALUES (100)");
    rig.run();
  }

  @Test
  void aPipelineThatNeverRanShowsWhatWaitsAndLeavesNoFile() {
    source.table("a", "id int PRIMARY KEY", "INSERT dbo.a VALUES (1), (2)");
    source.capture();
    assertThat(offline().tables()).isEmpty();
    PipelineStatus status = online();
    assertThat(states(status)).containsExactly("dbo.a snapshotting");
    assertThat(status.tables().get(0).snapshot())
        .contains(new TableStatus.Snapshot(0, Optional.of(2L)));
    assertThat(status.updates()).isEmpty();
    assertThat(status.finalizedUntil()).isEmpty();
    assertThat(folder.resolve("lake")).doesNotExist();
  }

  @Test
  void onlyATableWithPendingChangesIsBehind() {
    source.table("a", "id int PRIMARY KEY");
    source.table("b", "id int PRIMARY KEY");
    settle();
    UpdateReport last = rig.run();
    source.apart("INSERT dbo.a VALUES (1), (2)", "INSERT dbo.a VALUES (3)");
    source.capture();
    assertThat(states(offline())).containsExactly("dbo.a current", "dbo.b current");
    assertThat(offline().finalizedUntil()).isEqualTo(last.finalizedUntil());
    assertThat(offline().updates())
        .hasSize(3)
        .first()
        .satisfies(
            update -> {
              assertThat(update.id()).isEqualTo(last.updateId());
              assertThat(update.reason()).contains("lag-converged");
            });
    PipelineStatus status = online();
    assertThat(states(status)).containsExactly("dbo.a behind", "dbo.b current");
    assertThat(status.tables().get(0).pendingRows()).contains(3L);
    assertThat(status.tables().get(0).lag().orElseThrow()).isPositive();
    assertThat(status.tables().get(1).lag()).contains(Duration.ZERO);
    assertThat(status.tables().get(0).retentionHeadroom().orElseThrow())
        .isLessThan(Duration.ofDays(3))
        .isGreaterThan(Duration.ofDays(2));
  }

  @Test
  void aFailureShowsBeforeTheUpdateThatMeetsItAndUntilOneCuresIt() {
    source.table("a", "id int PRIMARY KEY");
    source.table("b", "id int PRIMARY KEY");
    settle();
    source.apart("INSERT dbo.b VALUES (1)", "INSERT dbo.b VALUES (2)");
    source.capture();
    source.cleanUp("dbo_b", source.head());
    assertThat(online().tables().get(1).error().orElseThrow().code())
        .isEqualTo(ErrorCode.CHANGES_PURGED);
    rig.stop("dbo.b");
    Rig.converged(
        rig.update(
            new UpdateRequest(
                UpdateRequest.Cause.API_CALL,
                List.of("dbo.a"),
                false,
                List.of(),
                Optional.empty(),
                false),
            new Cancellation()));
    assertThat(states(offline())).containsExactly("dbo.a current", "dbo.b failed");
    assertThat(offline().updates().get(1).error().orElseThrow().code())
        .isEqualTo(ErrorCode.CHANGES_PURGED);
    rig.refresh("dbo.b");
    assertThat(states(offline())).containsExactly("dbo.a current", "dbo.b settling");
  }

  @Test
  void aSourceThatRefusesLeavesTheLakesView() {
    source.table("a", "id int PRIMARY KEY");
    settle();
    rig.set(
        "connection", "{url: '%s', user: sa, password: wrong}".formatted(source.anonymousUrl()));
    PipelineStatus status = online();
    assertThat(status.sourceError().orElseThrow().code()).isEqualTo(ErrorCode.LOGIN_REFUSED);
    assertThat(states(status)).containsExactly("dbo.a current");
  }

  @Test
  void itSeesASnapshotUnderWayAndLeavesItAlone() {
    source.table(
        "a", "id int PRIMARY KEY", "INSERT dbo.a SELECT value FROM GENERATE_SERIES(1, 200)");
    source.capture();
    Cancellation stop = new Cancellation();
    rig.tiny(10)
        .updater()
        .run(
            UpdateRequest.of(UpdateRequest.Cause.API_CALL),
            new UpdateListener() {
              @Override
              public void onProgress(List<TableReport> tables) {
                if (tables.get(0).snapshotRows() > 0) {
                  stop.cancel();
                }
              }
            },
            stop);
    long staged = offline().tables().get(0).snapshot().orElseThrow().rows();
    assertThat(staged).isBetween(1L, 199L);
    assertThat(online().tables().get(0).snapshot())
        .contains(new TableStatus.Snapshot(staged, Optional.of(200L)));
    // Settings under which an update would discard the staged work.
    rig.configure("scd_type: APPEND_ONLY");
    assertThat(online().tables().get(0).snapshot().orElseThrow().rows()).isZero();
    rig.configure("");
    assertThat(rig.run().rows()).isEqualTo(200 - staged);
  }

  @Test
  void itCreatesNoCaptureInstance() {
    source.table("a", "id int PRIMARY KEY");
    settle();
    source.sql("ALTER TABLE dbo.a ADD extra int");
    rig.run();
    rig.configure("manage_capture_instances: true");
    assertThat(states(online())).containsExactly("dbo.a current");
    assertThat(source.rows("SELECT capture_instance FROM cdc.change_tables")).hasSize(1);
  }
}
