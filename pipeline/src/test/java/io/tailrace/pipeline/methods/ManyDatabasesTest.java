package io.tailrace.pipeline.methods;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.closure.StopReason;
import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.event.Event;
import io.tailrace.engine.table.TableReport;
import io.tailrace.pipeline.check.Finding;
import io.tailrace.pipeline.state.LakeTable;
import io.tailrace.pipeline.status.Statuses;
import io.tailrace.pipeline.testing.ManualClock;
import io.tailrace.pipeline.update.Environment;
import io.tailrace.pipeline.update.UpdateListener;
import io.tailrace.pipeline.update.UpdateReport;
import io.tailrace.pipeline.update.UpdateRequest;
import io.tailrace.pipeline.verify.VerifyResult;
import io.tailrace.simulator.Fault;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ManyDatabasesTest extends MethodTest {
  private static final String TENANTS =
      "{schema: {source_catalog: 'tenant_*', source_schema: dbo, destination_catalog: '{source_catalog}', table_configuration: {replication_method: [CDC, CHANGE_TRACKING]}}}";

  @BeforeEach
  void createTenants() {
    source.simulator();
    IntStream.rangeClosed(1, 4).forEach(this::create);
    rig.objects(TENANTS);
  }

  /** Every other one has CDC. */
  private void create(int tenant) {
    source.sql("CREATE DATABASE tenant_" + tenant, "USE tenant_" + tenant);
    String rows = "INSERT t VALUES (" + tenant + ")";
    if (tenant % 2 == 0) {
      source.sql("EXEC sys.sp_cdc_enable_db");
      source.table("t", "id int PRIMARY KEY", rows);
      source.capture();
    } else {
      source.trackedTable("t", "id int PRIMARY KEY", rows);
    }
    source.sql("USE " + source.database);
  }

  private void insert(int tenant, int id) {
    source.apart(
        "USE tenant_" + tenant,
        "INSERT t VALUES (" + id + ")",
        tenant % 2 == 0 ? "EXEC sys.sp_cdc_scan" : "",
        "USE " + source.database);
  }

  @Test
  void eachHasItsTablesAndItsCutAndANewOneJoins() {
    rig.run();
    IntStream.rangeClosed(1, 4).forEach(tenant -> insert(tenant, 9));
    create(5);

    rig.run();

    IntStream.rangeClosed(1, 4)
        .forEach(
            tenant ->
                assertThat(lake.rows("tenant_" + tenant + "/dbo/t"))
                    .containsExactlyInAnyOrder("" + tenant, "9"));
    assertThat(LakeTable.all(rig.pipeline(), lake.storage()))
        .hasSize(5)
        .allMatch(table -> table.versionAtCut().isPresent());
    assertThat(source.productRequests())
        .noneMatch(sql -> sql.contains("USE ") || sql.contains("tenant_1]"));
    assertThat(rig.verify(false)).hasSize(5).allMatch(VerifyResult::isRight);
    assertThat(rig.check(Finding.Level.PROBLEM)).isEmpty();
  }

  @Test
  void allTogetherKeepToMaxConnections() {
    List<Integer> askers = new CopyOnWriteArrayList<>();
    source
        .simulator()
        .onRequest(
            request -> {
              if (request.program().equals("tailrace")) {
                askers.add(request.connection());
              }
              return Fault.none();
            });

    rig.set("connection", "{url: '%s', max_connections: 2}".formatted(source.url())).run();

    // A connection is open at least from its first request to its last.
    assertThat(
            IntStream.range(0, askers.size())
                .mapToLong(
                    now ->
                        askers.stream()
                            .distinct()
                            .filter(
                                one -> askers.indexOf(one) <= now && now <= askers.lastIndexOf(one))
                            .count())
                .max())
        .hasValue(2);
  }

  @Test
  void anOfflineOneFailsAloneAndGoesOnOnceItIsBack() {
    rig.run();
    insert(1, 7);
    insert(2, 7);
    source.sql("ALTER DATABASE tenant_2 SET OFFLINE WITH ROLLBACK IMMEDIATE");

    assertThat(rig.stop("tenant_2.dbo.t")).hasMessageContaining("tenant_2 is offline");

    assertThat(lake.rows("tenant_1/dbo/t")).contains("7");
    assertThat(Statuses.withSource(rig.pipeline(), rig.environment(), new Cancellation()).tables())
        .filteredOn(table -> table.error().isPresent())
        .hasSize(1);
    source.sql("ALTER DATABASE tenant_2 SET ONLINE");
    rig.run();
    assertThat(lake.rows("tenant_2/dbo/t")).contains("7");
  }

  @Test
  void oneThatGoesAwayDuringTheUpdateFailsAlone() {
    rig.once(
        "DECLARE @head",
        () -> {
          source.sql("ALTER DATABASE tenant_2 SET OFFLINE WITH ROLLBACK IMMEDIATE");
          return Fault.none();
        });

    assertThat(rig.stop("tenant_2.dbo.t").code())
        .isIn(ErrorCode.LOGIN_REFUSED, ErrorCode.SERVER_UNREACHABLE);
  }

  @Test
  void aRestoredOneFailsAloneAndItsCureRefreshesOnlyItself() {
    source.sql("BACKUP DATABASE tenant_1 TO DISK = 'b'");
    insert(1, 7);
    rig.run();
    source.sql(
        "ALTER DATABASE tenant_1 SET MULTI_USER WITH ROLLBACK IMMEDIATE",
        "RESTORE DATABASE tenant_1 FROM DISK = 'b'");

    assertThat(rig.stop("tenant_1.dbo.t")).hasMessageContaining("--full-refresh=tenant_1.dbo.t.");

    rig.refresh("tenant_1.dbo.t");
    assertThat(rig.messages("flow_definition")).hasSize(1);
    assertThat(lake.rows("tenant_1/dbo/t")).containsExactly("1");
  }

  @Test
  void twoThatWouldShareAFolderAreRefusedUnlessOneHadIt() {
    String item = "{schema: {source_catalog: tenant_%s, source_schema: dbo}}";
    rig.objects(item.formatted(2)).run();
    rig.objects(item.formatted(4), item.formatted(2));

    assertThat(rig.update().tables())
        .map(
            table -> table.source() + " " + table.error().map(TailraceException::code).orElse(null))
        .containsExactlyInAnyOrder("tenant_2.dbo.t null", "tenant_4.dbo.t NAME_COLLISION");
  }

  @Test
  void aNewOneJoinsAContinuousUpdate() {
    ManualClock clock = new ManualClock(Instant.now());
    Cancellation stop = new Cancellation();
    AtomicInteger loaded = new AtomicInteger();

    rig.clock(clock)
        .updater()
        .run(
            new UpdateRequest(
                UpdateRequest.Cause.API_CALL, List.of(), false, List.of(), Optional.empty(), true),
            new UpdateListener() {
              @Override
              public void onEvent(Event event) {
                if (event.eventType().equals("operation_progress")
                    && loaded.incrementAndGet() == 4) {
                  create(5);
                } else if (loaded.get() == 5) {
                  stop.cancel();
                }
              }
            },
            stop);

    assertThat(lake.rows("tenant_5/dbo/t")).containsExactly("5");
  }

  @Test
  void oneWithoutCdcFailsItsTableButHasNoCaptureToStall() {
    rig.objects(
        "{table: {source_catalog: 'tenant_*', source_table: dbo.t, destination_catalog: '{source_catalog}', table_configuration: {replication_method: CDC}}}");

    UpdateReport report = rig.update();

    assertThat(report.tables()).filteredOn(table -> table.error().isPresent()).hasSize(2);
    assertThat(report.reason()).isEqualTo(StopReason.LAG_CONVERGED);
    assertThat(
            Statuses.withSource(rig.pipeline(), Environment.of(rig.pipeline()), new Cancellation())
                .source()
                .orElseThrow()
                .stalled())
        .isFalse();
  }

  @Test
  void oneThatComesBackRejoinsAContinuousUpdateLongBeforeItsMaxRuntime() {
    rig.run();
    insert(1, 7);
    insert(2, 7);
    ManualClock clock = new ManualClock(Instant.now());
    Cancellation stop = new Cancellation();
    List<Instant> failedAndBack = new ArrayList<>();
    rig.once(
        "DECLARE @head",
        () -> {
          source.sql("ALTER DATABASE tenant_2 SET OFFLINE WITH ROLLBACK IMMEDIATE");
          return Fault.none();
        });

    rig.clock(clock)
        .set("smart_closure", "{max_runtime: 2h}")
        .updater()
        .run(
            new UpdateRequest(
                UpdateRequest.Cause.API_CALL, List.of(), false, List.of(), Optional.empty(), true),
            new UpdateListener() {
              @Override
              public void onProgress(List<TableReport> tables) {
                boolean failed = tables.stream().anyMatch(table -> table.error().isPresent());
                if (failed && failedAndBack.isEmpty()) {
                  failedAndBack.add(clock.now());
                  source.sql("ALTER DATABASE tenant_2 SET ONLINE");
                } else if (!failed && failedAndBack.size() == 1) {
                  failedAndBack.add(clock.now());
                  stop.cancel();
                }
              }
            },
            stop);

    assertThat(Duration.between(failedAndBack.get(0), failedAndBack.get(1)))
        .isLessThan(Duration.ofMinutes(30));
  }
}
