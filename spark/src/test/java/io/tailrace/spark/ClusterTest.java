package io.tailrace.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.pipeline.testing.Rig;
import io.tailrace.simulator.Fault;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spark as users run it: the packaged jar, on nothing but stock Spark, in JVMs of its own. */
@Tag("full")
class ClusterTest {
  @TempDir Path folder;

  @Test
  void anExecutorIsKilledInTheMiddleOfAnUpdate() throws Exception {
    try (Rig rig = new Rig(folder);
        StockSpark spark = new StockSpark(folder)) {
      String master =
          spark
              .start("master.Master", "--host", "127.0.0.1", "--port", "0", "--webui-port", "0")
              .await("master at (spark://\\S+)");
      List<StockSpark.Program> workers = new ArrayList<>();
      for (String name : List.of("first", "second")) {
        workers.add(
            spark.start(
                "worker.Worker",
                "--host",
                "127.0.0.1",
                "--webui-port",
                "0",
                "--cores",
                "1",
                "--memory",
                "512m",
                "--work-dir",
                folder.resolve(name).toString(),
                master));
      }
      EveryKind tables = new EveryKind(rig);
      rig.run();
      tables.change();
      for (String table : List.of("a", "b")) {
        rig.source.table(
            table,
            "id int PRIMARY KEY, held int",
            "INSERT %s SELECT value, -value FROM GENERATE_SERIES(1, 3000)".formatted(table));
        tables.add(table);
      }
      rig.source.capture();
      // Each executor has one slot, so with two snapshots half read, both are in the middle of a
      // task.
      CountDownLatch halfRead = new CountDownLatch(2);
      CompletableFuture<Boolean> killed = new CompletableFuture<>();
      rig.source
          .simulator()
          .onRequest(
              request ->
                  !request.sql().contains("c.[held]")
                      ? Fault.none()
                      : Fault.afterRows(
                          1500,
                          () -> {
                            halfRead.countDown();
                            killed.join();
                          }));
      rig.set("smart_closure", "{min_runtime: 0s, max_runtime: 8m}")
          .set(
              "engine",
              "{type: spark, master: '%s', parallelism: 2, conf: {spark.ui.enabled: 'false', spark.executor.memory: 512m, spark.executor.extraJavaOptions: '%s'}}"
                  .formatted(master, StockSpark.QUICK_JVM));

      StockSpark.Program driver =
          spark.start(
              "SparkSubmit",
              StockSpark.JAR.toString(),
              "run",
              rig.writeFile().toString(),
              "--json");
      while (!halfRead.await(1, TimeUnit.SECONDS)) {
        assertThat(driver.process().isAlive()).as(driver.logText()).isTrue();
      }
      ProcessHandle executor = workers.get(0).process().children().findFirst().orElseThrow();
      executor.destroyForcibly();
      executor.onExit().join();
      killed.complete(true);

      assertThat(driver.process().waitFor()).as(driver.logText()).isZero();
      assertThat(driver.logText()).contains("ExecutorLostFailure").doesNotContain("password=");
      assertThat(driver.output()).content().contains("\"reason\":\"lag-converged\"");
      tables.assertCurrent(rig.lake::rows);
      rig.assertSame("a");
      rig.assertSame("b");
    }
  }

  @Test
  void aMasterThatSparkRefusesFailsTheUpdateWithItsCause() throws Exception {
    try (Rig rig = new Rig(folder);
        StockSpark spark = new StockSpark(folder)) {
      rig.source.table("t", "id int PRIMARY KEY");
      rig.source.capture();
      rig.set("engine", "{type: spark, master: nonsense, conf: {spark.ui.enabled: 'false'}}");

      StockSpark.Program driver =
          spark.start(
              "SparkSubmit",
              StockSpark.JAR.toString(),
              "-v",
              "run",
              rig.writeFile().toString(),
              "--json");
      assertThat(driver.process().waitFor()).isEqualTo(1);
      assertThat(driver.output())
          .content()
          .contains("ENGINE_FAILED", "Spark did not start with the master nonsense");
    }
  }

  @Test
  void theJarHasTheResourcesOfTheReport() throws Exception {
    try (Rig rig = new Rig(folder);
        StockSpark spark = new StockSpark(folder)) {
      rig.source.table("t", "id int PRIMARY KEY");
      rig.run();

      StockSpark.Program report =
          spark.start(
              "SparkSubmit",
              StockSpark.JAR.toString(),
              "report",
              rig.writeFile().toString(),
              "--out",
              "report.html");

      assertThat(report.process().waitFor()).as(report.logText()).isZero();
      assertThat(folder.resolve("report.html")).content().contains("Chart.js", "dbo.t");
    }
  }
}
