package io.tailrace.sqlserver.cdc;

import static io.tailrace.sqlserver.cdc.Samples.NAME;
import static io.tailrace.sqlserver.cdc.Samples.TABLE_ID;
import static io.tailrace.sqlserver.cdc.Samples.bookmark;
import static io.tailrace.sqlserver.cdc.Samples.commit;
import static io.tailrace.sqlserver.cdc.Samples.instance;
import static io.tailrace.sqlserver.cdc.Samples.lsn;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.ReplicationMethod;
import io.tailrace.core.model.TableConfiguration;
import io.tailrace.core.model.TableName;
import io.tailrace.core.select.Selected;
import io.tailrace.core.select.VisibleTable;
import io.tailrace.core.spi.Bookmark;
import io.tailrace.core.spi.PollTarget;
import io.tailrace.core.spi.TableSignal;
import io.tailrace.sqlserver.ServerInfo;
import io.tailrace.sqlserver.SourceMetadata;
import io.tailrace.sqlserver.schema.CaptureInstance;
import io.tailrace.sqlserver.schema.Concealment;
import io.tailrace.sqlserver.schema.TableDescription;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Each test is about a table that has followed the older instance up to commit 20. */
class InstancesTest {
  private static final CaptureInstance OLDER = instance("dbo_t", 10);
  private static final Bookmark STORED = bookmark(OLDER, commit(20));
  private static final TableName RENAMED = new TableName("dbo", "old");
  private static final PollTarget.Goal FOLLOW = new PollTarget.Follow();
  private static final PollTarget.Goal LOAD = new PollTarget.Load(Optional.empty());
  private static final PollTarget.Goal CHANGES = new PollTarget.ResumeChanges(STORED);
  private static final PollTarget.Goal SNAPSHOT =
      new PollTarget.ResumeSnapshot(STORED, List.of(), false);
  private static final Binding OUTDATED = new Binding.Refused(new TableSignal.Outdated());

  private List<VisibleTable> tables = List.of(new VisibleTable(NAME, TABLE_ID, true));
  private ServerInfo server = Samples.SERVER;

  @Test
  void aTableStaysOnItsInstanceUntilTheNewerOneHoldsAllThatFollows() {
    CaptureInstance ahead = instance("second", 22);
    CaptureInstance reached = instance("second", 21);

    assertThat(bind(FOLLOW, OLDER, ahead)).isEqualTo(new ActiveInstance(OLDER, Optional.of(ahead)));
    assertThat(bind(FOLLOW, OLDER, reached)).isEqualTo(ActiveInstance.of(reached));
  }

  @Test
  void anInstanceThatWasDisabledTooEarlyLeavesAGap() {
    assertThat(code(bind(FOLLOW, instance("dbo_t", 22))))
        .isEqualTo(ErrorCode.CAPTURE_INSTANCE_REPLACED);
  }

  @Test
  void cleanupOfTheTablesOwnInstanceIsLeftToTheCheckOfTheLog() {
    CaptureInstance purged = Samples.withStart(OLDER, lsn(25));
    assertThat(bind(FOLLOW, purged)).isEqualTo(ActiveInstance.of(purged));
  }

  @Test
  void aLoadTakesTheNewestInstanceAndAJobKeepsItsOwn() {
    CaptureInstance newer = instance("second", 15);

    assertThat(bind(LOAD, newer, OLDER)).isEqualTo(ActiveInstance.of(newer));
    assertThat(bind(CHANGES, newer, OLDER)).isEqualTo(ActiveInstance.of(OLDER));
    assertThat(bind(CHANGES, newer)).isEqualTo(OUTDATED);
  }

  @Test
  void aRenamedTableIsFollowedWhileItsNameIsFree() {
    CaptureInstance renamed = instance("dbo_t", 10, RENAMED, TABLE_ID);
    tables = List.of(new VisibleTable(RENAMED, TABLE_ID, true));

    for (PollTarget.Goal goal : List.of(FOLLOW, LOAD, CHANGES, SNAPSHOT)) {
      assertThat(bind(goal, renamed)).isEqualTo(ActiveInstance.of(renamed));
    }
  }

  @Test
  void aNameThatPassedToAnotherTableCallsForALoadOfThatTable() {
    CaptureInstance renamed = instance("dbo_t", 10, RENAMED, TABLE_ID);
    CaptureInstance heir = instance("heir", 15, NAME, 200);
    tables = List.of(new VisibleTable(RENAMED, TABLE_ID, true), new VisibleTable(NAME, 200, true));

    assertThat(code(bind(FOLLOW, renamed, heir))).isEqualTo(ErrorCode.TABLE_RECREATED);
    assertThat(bind(CHANGES, renamed, heir)).isEqualTo(OUTDATED);
    assertThat(bind(LOAD, renamed, heir)).isEqualTo(ActiveInstance.of(heir));
  }

  @Test
  void aTableWithNoReadableInstanceIsToldWhy() {
    assertThat(code(bind(FOLLOW))).isEqualTo(ErrorCode.PERMISSION_MISSING);
    tables = List.of(new VisibleTable(NAME, TABLE_ID, false));
    assertThat(code(bind(FOLLOW))).isEqualTo(ErrorCode.CDC_NOT_ENABLED);
    tables = List.of();
    assertThat(code(bind(FOLLOW))).isEqualTo(ErrorCode.TABLE_NOT_FOUND);
  }

  @Test
  void onlyASnapshotIsOutdatedByAnotherFork() {
    server = Samples.server(Optional.of(Samples.OTHER_FORK));

    assertThat(bind(SNAPSHOT, OLDER)).isEqualTo(OUTDATED);
    assertThat(bind(CHANGES, OLDER)).isEqualTo(ActiveInstance.of(OLDER));
  }

  private Binding bind(PollTarget.Goal goal, CaptureInstance... instances) {
    Selected flow =
        new Selected(
            NAME,
            new Destination(null, "dbo", "t"),
            TableConfiguration.DEFAULTS,
            ReplicationMethod.CDC,
            Optional.empty());
    return new Instances(new SourceMetadata.Listing(tables, List.of(instances)), server)
        .bind(
            new PollTarget(flow, Optional.of(STORED), goal, 0),
            new InstanceChoice(flow, false, InstancesTest::withNoColumns));
  }

  private static Optional<TableDescription> withNoColumns(CaptureInstance instance) {
    return Optional.of(
        new TableDescription(
            instance.source(),
            instance.sourceObjectId(),
            Optional.of(instance),
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            0,
            false,
            instance.created(),
            Concealment.NONE,
            List.of()));
  }

  private static ErrorCode code(Binding binding) {
    TableSignal.Failed failed = (TableSignal.Failed) ((Binding.Refused) binding).signal();
    return TailraceException.of(failed.cause()).code();
  }
}
