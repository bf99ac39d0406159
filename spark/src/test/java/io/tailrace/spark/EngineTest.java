package io.tailrace.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.model.ReplicationMethod;
import io.tailrace.engine.dispatch.Completion;
import io.tailrace.engine.dispatch.Lane;
import io.tailrace.engine.dispatch.Limits;
import io.tailrace.engine.dispatch.Outcome;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.engine.dispatch.Workers;
import io.tailrace.pipeline.testing.ByteSearch;
import io.tailrace.pipeline.testing.Feed;
import io.tailrace.pipeline.testing.Rig;
import io.tailrace.pipeline.update.Environment;
import io.tailrace.pipeline.update.UpdateListener;
import io.tailrace.pipeline.update.UpdateReport;
import io.tailrace.pipeline.update.UpdateRequest;
import io.tailrace.pipeline.update.UpdateRunner;
import io.tailrace.pipeline.verify.VerifyResult;
import io.tailrace.simulator.Fault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.junit.jupiter.api.Test;

class EngineTest extends SparkFixture {
  private static final String ON_SPARK = "{type: spark, poll_interval: 50ms}";

  /** Light reads and merges stay on the driver, so these few rows must count as heavy. */
  private void sendEveryTaskToSpark() {
    rig.tune(
        t ->
            new Limits(
                1,
                t.readRows(),
                t.sortBytes(),
                1,
                t.fileBytes(),
                t.patience(),
                t.stageAfter(),
                t.retryDelay()));
  }

  @Test
  void everyModeEndsAsOnTheEmbeddedEngineWithNoReloadBetweenEngines() throws Exception {
    sendEveryTaskToSpark();
    EveryKind tables = new EveryKind(rig);
    Set<String> jobs = ConcurrentHashMap.newKeySet();
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onJobStart(SparkListenerJobStart job) {
            jobs.add(job.properties().getProperty("spark.job.description"));
          }
        };
    spark.sparkContext().addSparkListener(listener);

    rig.set("engine", ON_SPARK).run();
    for (String engine : List.of("{type: embedded}", ON_SPARK)) {
      tables.change();
      rig.set("engine", engine).run();
      assertThat(rig.messages("flow_definition")).isEmpty();
      tables.assertCurrent(rig.lake::rows);
    }

    rig.refresh("dbo.spaced");
    new Feed(rig.lake, "dbo/vectors").assertReplays();

    spark.sparkContext().listenerBus().waitUntilEmpty();
    spark.sparkContext().removeSparkListener(listener);
    assertThat(folder.resolve("lake/dbo/current/_delta_log"))
        .as("Kernel works on Spark's Parquet")
        .isDirectoryContaining("glob:**.checkpoint.parquet");
    assertThat(jobs)
        .contains(
            "test: Read",
            "test: ReadChangesTask",
            "test: ReadAffectedRowsTask",
            "test: MergeTask",
            "test: ReadIntactFilesTask",
            "test: FindDifferencesTask");
  }

  @Test
  void aTaskThatRunsTwiceAtOnceWritesNoRowTwice() {
    EveryKind tables = new EveryKind(rig);
    PipelineSpec pipeline = rig.set("engine", ON_SPARK).pipeline();
    sendEveryTaskToSpark();
    Environment environment = rig.environment();
    List<Outcome> spares = new CopyOnWriteArrayList<>();
    Supplier<Workers> speculating =
        () -> new Speculating(environment.workers().get(), environment.workers().get(), spares);
    Runnable update =
        () -> {
          source.capture();
          Rig.converged(
              new UpdateRunner(
                      pipeline,
                      new Environment(
                          environment.clock(),
                          environment.storage(),
                          speculating,
                          environment.limits()))
                  .run(
                      UpdateRequest.of(UpdateRequest.Cause.API_CALL),
                      new UpdateListener() {},
                      new Cancellation()));
        };

    update.run();
    tables.change();
    update.run();

    tables.assertCurrent(rig.lake::rows);
    assertThat(spares).isNotEmpty().allMatch(Outcome.Done.class::isInstance);
  }

  /** Runs each heavy task a second time beside the first, and keeps that outcome apart. */
  private record Speculating(Workers engine, Workers spare, List<Outcome> spares)
      implements Workers {
    @Override
    public int parallelism() {
      return engine.parallelism();
    }

    @Override
    public void start(long id, Task<?> task, Lane lane, TaskContext context) {
      engine.start(id, task, lane, context);
      if (lane.isHeavy()) {
        spare.start(id, task, lane, context);
        Optional<Completion> ended = Optional.empty();
        while (ended.isEmpty()) {
          ended = spare.next(Duration.ofMinutes(1), new Cancellation());
        }
        spares.add(ended.get().outcome());
      }
    }

    @Override
    public Optional<Completion> next(Duration atMost, Cancellation cancellation) {
      return engine.next(atMost, cancellation);
    }

    @Override
    public void close() {
      engine.close();
      spare.close();
    }
  }

  @Test
  void everyMethodReadsItsOwnDatabaseOnTheExecutors() throws Exception {
    String columns = "id int PRIMARY KEY, v int, twice AS v * 2, rv rowversion";
    List<String> items = new ArrayList<>();
    for (ReplicationMethod method : ReplicationMethod.values()) {
      source.simulator();
      source.sql("CREATE DATABASE by_" + method, "USE by_" + method, "EXEC sys.sp_cdc_enable_db");
      String rows =
          "INSERT t (id, v) SELECT value, %s FROM GENERATE_SERIES(1, 20)".formatted(items.size());
      switch (method) {
        case CDC -> source.table("t", columns, rows);
        case CHANGE_TRACKING -> source.trackedTable("t", columns, rows);
        case CURSOR, FULL_TABLE -> source.sql("CREATE TABLE t (%s)".formatted(columns), rows);
      }
      source.capture();
      items.add(
          """
        {table: {source_catalog: by_%s, source_schema: dbo, source_table: t, destination_catalog: %1$s,
          table_configuration: {replication_method: %1$s, computed_columns: true, row_filter: 'v < 100', %s}}}"""
              .formatted(
                  method,
                  method == ReplicationMethod.CURSOR
                      ? "query_based_connector_config: {cursor_columns: [rv], hard_deletion_sync_min_interval_in_seconds: 0}"
                      : ""));
    }
    sendEveryTaskToSpark();
    rig.set("engine", ON_SPARK).objects(items.toArray(String[]::new));
    Rig.converged(rig.update());
    for (ReplicationMethod method : ReplicationMethod.values()) {
      source.apart(
          "USE by_" + method,
          "UPDATE t SET v = v + id * 10 WHERE id < 15; DELETE t WHERE id = 20; INSERT t (id, v) VALUES (21, 7)");
      source.capture();
    }

    UpdateReport report = Rig.converged(rig.update());

    for (ReplicationMethod method : ReplicationMethod.values()) {
      source.sql("USE by_" + method);
      assertThat(Rig.table(report, method + ".dbo.t").method()).isEqualTo(method);
      assertThat(rig.lake.rows(method + "/dbo/t", "id", "v", "twice"))
          .containsExactlyInAnyOrderElementsOf(
              source.rows("SELECT id, v, twice FROM t WHERE v < 100"));
    }
  }

  @Test
  void executorsHashAsTheDriverDoes() {
    source.table(
        "t",
        "email varchar(40) PRIMARY KEY, v int",
        "INSERT t SELECT CONCAT(value, '@example.com'), 0 FROM GENERATE_SERIES(1, 30)");
    sendEveryTaskToSpark();
    rig.set("engine", ON_SPARK)
        .set("hash_key", "secret")
        .configure(
            "hash_columns: [email], table_properties: {%s}".formatted(ByteSearch.UNCOMPRESSED))
        .run();
    source.apart("UPDATE t SET v = 1");
    rig.run();

    assertThat(rig.verify(false)).singleElement().matches(VerifyResult::isRight);
    assertThat(ByteSearch.filesWith(folder.resolve("lake"), "@example.com")).isEmpty();
  }

  @Test
  void rowsStayOutOfTheDriver() throws Exception {
    source.table("t", "id int PRIMARY KEY, noise varchar(400)");
    rig.set("engine", ON_SPARK).run();
    source.sql(
        "INSERT t SELECT value, CONCAT(NEWID(), NEWID(), NEWID(), NEWID(), NEWID(), NEWID()) FROM GENERATE_SERIES(1, 3000)");
    AtomicLong returned = new AtomicLong();
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd task) {
            returned.addAndGet(task.taskMetrics().resultSize());
          }
        };
    spark.sparkContext().addSparkListener(listener);

    rig.run();

    spark.sparkContext().listenerBus().waitUntilEmpty();
    spark.sparkContext().removeSparkListener(listener);
    rig.assertSame("t");
    assertThat(returned.get()).as("bytes of results, for 650 kB of rows").isBetween(1L, 50_000L);
  }

  @Test
  void aTasksFailureKeepsItsCodeAndStopsOnlyItsTable() {
    source.table("t", "id int PRIMARY KEY, k int", "INSERT t VALUES (1, 1), (2, 1)");
    source.table("other", "id int PRIMARY KEY, k int", "INSERT other VALUES (1, 1)");

    assertThat(rig.set("engine", ON_SPARK).configure("primary_keys: [k]").stop("dbo.t").code())
        .isEqualTo(ErrorCode.KEY_NOT_UNIQUE);
    rig.assertSame("other");
  }

  @Test
  void aCancelledUpdateFreesItsSlotsThoughTheirReadsHang() throws Exception {
    source.table("t", "id int PRIMARY KEY");
    rig.set("engine", ON_SPARK).run();
    commit("INSERT t VALUES (1)");
    Cancellation stop = new Cancellation();
    rig.once(
        "c.[__$operation]",
        () -> {
          stop.cancel();
          return Fault.silence();
        });

    assertThat(rig.update(UpdateRequest.of(UpdateRequest.Cause.API_CALL), stop).state())
        .isEqualTo(UpdateReport.State.CANCELED);

    while (Stream.of(spark.sparkContext().statusTracker().getExecutorInfos())
        .anyMatch(executor -> executor.numRunningTasks() > 0)) {
      Thread.sleep(20);
    }
    rig.run();
    rig.assertSame("t");
  }

  @Test
  void theEventLogIsATableFunction() {
    source.table("t", "id int PRIMARY KEY");
    rig.run();
    UpdateReport last = rig.run();
    assertThatThrownBy(() -> spark.sql("SELECT * FROM event_log('test')"))
        .hasMessageContaining("Set spark.tailrace.storage");
    spark.conf().set("spark.tailrace.storage", folder.resolve("lake").toString());

    List<String> ends =
        rows(
            spark.sql(
                """
        SELECT timestamp, message FROM event_log('test')
        WHERE message LIKE '%Direct Cdc Extraction has COMPLETED%' ORDER BY timestamp DESC"""));

    assertThat(ends)
        .hasSize(2)
        .allMatch(
            row -> row.endsWith("Z,Direct Cdc Extraction has COMPLETED (reason=lag-converged)"));
    assertThat(
            rows(
                spark.sql(
                    "SELECT origin.update_id FROM event_log('test') ORDER BY sequence DESC LIMIT 1")))
        .containsExactly(last.updateId());
    assertThatThrownBy(() -> spark.sql("SELECT * FROM event_log('other')"))
        .hasMessageContaining("'other' has no event log");
    assertThatThrownBy(() -> spark.sql("SELECT * FROM event_log(1, 2)"))
        .hasMessageContaining("takes one constant text");
  }
}
