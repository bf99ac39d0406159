package io.tailrace.proof;

import static io.tailrace.proof.ScriptedUpdate.is;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.spi.ChangeRead;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.RowSink;
import io.tailrace.core.spi.SourceReader;
import io.tailrace.core.spi.TableChange;
import io.tailrace.core.spi.TableSnapshot;
import io.tailrace.core.spi.TableStore;
import io.tailrace.engine.coordinator.PollTask;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.engine.store.CommitTask;
import io.tailrace.engine.store.PublishTask;
import io.tailrace.engine.task.MergeTask;
import io.tailrace.engine.task.ReadChangesTask;
import io.tailrace.pipeline.testing.Rig;
import io.tailrace.pipeline.testing.RigTest;
import io.tailrace.pipeline.update.UpdateReport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No table waits for another. The source and the lake are the real ones; the time is virtual. */
class IsolationTest extends RigTest {
  private final VirtualTime time = new VirtualTime(Instant.now().truncatedTo(ChronoUnit.SECONDS));

  @BeforeEach
  void shareTheClock() throws Exception {
    reopen("", server -> server.clock(time));
    rig.set("smart_closure", "{min_runtime: 0s, max_runtime: 10m}")
        .set("engine", "{parallelism: 2}");
  }

  @Test
  void theOthersCommitOnTimeWhileOneTablesWriteIsSlow() {
    load("slow", "fast");
    ScriptedUpdate update = writingTo("slow", "fast");
    update.extraMillis =
        task -> is(task, TaskKind.MERGE, "slow") && task instanceof MergeTask ? 25_000 : 0;

    update.runContinuouslyFor(Duration.ofSeconds(20));

    assertThat(update.commitTimes("slow")).isEmpty();
    assertThat(longestGap(update.commitTimes("fast"), Duration.ofSeconds(20)))
        .isLessThan(Duration.ofMillis(2500));
  }

  @Test
  void aTableThatIsSlowerThanABatchIsInEveryCutAndFilesExpire() throws IOException {
    load("slow", "fast");
    List<String> old = new ArrayList<>();
    for (String table : List.of("dbo/slow", "dbo/fast")) {
      lake.table(table).files().forEach(file -> old.add(table + "/" + file.path()));
    }
    change("slow", "fast");
    Rig.converged(new ScriptedUpdate(rig, time).run());
    time.pass(Simulation.PAUSE.toMillis());
    ScriptedUpdate update = writingTo("slow", "fast");
    update.extraMillis = task -> is(task, TaskKind.COMMIT, "slow") ? 4000 : 0;

    update.runContinuouslyFor(Duration.ofSeconds(25));

    assertThat(update.details("cut_completed"))
        .hasSizeGreaterThan(3)
        .allMatch(cut -> cut.get("versions").size() == 2);
    assertThat(update.commitTimes("fast"))
        .hasSizeGreaterThan(2 * update.commitTimes("slow").size());
    assertThat(old).hasSize(2);
    for (String path : old) {
      assertThat(lake.storage().find(path)).as(path).isEmpty();
    }
  }

  @Test
  void aPassingFaultCostsItsTableSecondsAndTheOthersNothing() {
    load("unlucky", "other");
    rig.set("smart_closure", "{min_runtime: 0s, max_runtime: 3s}");
    ScriptedUpdate update = writingTo("unlucky", "other");
    AtomicInteger commits = new AtomicInteger();
    update.before =
        (task, context) -> {
          if (is(task, TaskKind.COMMIT, "unlucky") && commits.incrementAndGet() == 2) {
            throw new UncheckedIOException(new IOException("Connection reset"));
          }
          return context;
        };

    UpdateReport report = update.runContinuouslyFor(Duration.ofSeconds(15));

    assertThat(report.updates()).isOne();
    assertThat(report.tables()).allMatch(table -> table.error().isEmpty());
    assertThat(update.details("warning"))
        .extracting(warning -> warning.get("code").asText())
        .containsExactly("STORAGE_FAILED");
    assertThat(longestGap(update.commitTimes("unlucky"), Duration.ofSeconds(15)))
        .isBetween(Duration.ofSeconds(2), Duration.ofSeconds(5));
    assertThat(longestGap(update.commitTimes("other"), Duration.ofSeconds(15)))
        .isLessThan(Duration.ofMillis(2100));
    Rig.converged(new ScriptedUpdate(rig, time).run());
    rig.assertSame("unlucky");
  }

  @Test
  void anIdleTableThatAnotherProgramChangesLeavesTheCutsOfARunningUpdate() {
    load("idle", "busy");
    String removal =
        "{\"remove\":{\"path\":\"%s\",\"dataChange\":true}}\n"
            .formatted(lake.table("dbo/idle").files().get(0).uri());
    ScriptedUpdate update = writingTo("busy");
    update.before =
        (task, context) -> {
          if (is(task, TaskKind.COMMIT, "busy") && update.count(CommitTask.class) == 2) {
            assertThatCode(
                    () ->
                        lake.storage()
                            .createExclusively(
                                "dbo/idle/_delta_log/%020d.json".formatted(1),
                                removal.getBytes(UTF_8)))
                .doesNotThrowAnyException();
          }
          return context;
        };

    UpdateReport report = update.runContinuouslyFor(Duration.ofSeconds(10));

    assertThat(Rig.table(report, "dbo.idle").error().orElseThrow().code())
        .isEqualTo(ErrorCode.TABLE_MODIFIED);
    assertThat(update.details("cut_completed"))
        .extracting(cut -> cut.get("versions").size())
        .startsWith(2)
        .endsWith(1);
  }

  @Test
  void aValueTooLargeForTheHeapFailsItsOwnTableByName() {
    load("a", "huge", "z");
    change("a", "huge", "z");
    ScriptedUpdate update = new ScriptedUpdate(rig, time);
    update.before =
        (task, found) ->
            new TaskContext(
                found.storage(),
                found.tables(),
                found.reader() == null ? null : withNoRoomFor("huge", found.source()),
                found.clock(),
                found.cancellation(),
                found.limits(),
                true);

    UpdateReport report = update.run();

    assertThat(update.tasks)
        .filteredOn(ReadChangesTask.class::isInstance)
        .extracting(TaskKind::tableOf)
        .containsExactly(Set.of("a", "huge", "z"));
    assertThat(Rig.table(report, "dbo.huge").error().orElseThrow())
        .hasMessageContainingAll("dbo.huge", "heap");
    rig.assertSame("a");
    rig.assertSame("z");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCancelOrTheCapEndsThePublishingAndTheNextUpdateGoesOnFromThere(boolean byCap) {
    rig.tiny(1000)
        .set(
            "smart_closure", "{min_runtime: 0s, max_runtime: %s}".formatted(byCap ? "15s" : "10m"));
    source.table(
        "t",
        "id int PRIMARY KEY, v char(200)",
        "INSERT t SELECT value, 'v' FROM GENERATE_SERIES(1, 600)");
    ScriptedUpdate first = new ScriptedUpdate(rig, time);
    first.extraMillis = task -> task instanceof PublishTask ? 5000 : 0;
    first.everySecond =
        () -> {
          if (!byCap && first.elapsed().toSeconds() >= 15) {
            first.cancellation.cancel();
          }
        };

    UpdateReport stopped = first.run();

    assertThat(stopped.state())
        .isEqualTo(byCap ? UpdateReport.State.COMPLETED : UpdateReport.State.CANCELED);
    assertThat(first.elapsed()).isLessThan(Duration.ofSeconds(15 + 10));
    assertThat(lake.has("dbo/t")).isFalse();
    ScriptedUpdate next = new ScriptedUpdate(rig, time);
    assertThat(Rig.converged(next.run()).rows()).isZero();
    assertThat(next.count(MergeTask.class)).isZero();
    assertThat(first.count(PublishTask.class)).isPositive();
    assertThat(first.count(PublishTask.class) + next.count(PublishTask.class))
        .isEqualTo(lake.table("dbo/t").files().size());
    rig.assertSame("t");
  }

  @Test
  void aBatchOfAHundredSmallTablesTakesAtMostFiveTimesABatchOfOne() {
    String[] tables = IntStream.range(0, 100).mapToObj(i -> "t" + i).toArray(String[]::new);
    load(tables);

    assertThat(batchTime(tables)).isLessThanOrEqualTo(batchTime("t0").multipliedBy(5));
  }

  @Test
  void anotherProgramsOptimizeRepeatsNoPartOfAnAppend() {
    rig.configure("scd_type: APPEND_ONLY");
    load("t");
    change("t");

    ScriptedUpdate update = optimizedBeforeItsCommit(file -> true);

    assertThat(update.count(MergeTask.class)).isOne();
    assertThat(lake.rows("dbo/t")).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anotherProgramsOptimizeRepeatsAMergeOnlyIfItTookTheSameFile(boolean sameFile) {
    load("t");
    DataFile changed = lake.table("dbo/t").files().get(0);
    source.sql("INSERT t VALUES (100, 0)");
    Rig.converged(new ScriptedUpdate(rig, time).run());
    source.sql("UPDATE t SET v = 5 WHERE id = 1");

    ScriptedUpdate update =
        optimizedBeforeItsCommit(file -> file.uri().equals(changed.uri()) == sameFile);

    assertThat(update.count(MergeTask.class)).isEqualTo(sameFile ? 2 : 1);
    rig.assertSame("t");
  }

  private ScriptedUpdate optimizedBeforeItsCommit(Predicate<DataFile> chosen) {
    ScriptedUpdate update = new ScriptedUpdate(rig, time);
    update.before =
        (task, context) -> {
          if (task instanceof CommitTask && update.count(CommitTask.class) == 1) {
            optimize(context.tables(), chosen);
          }
          return context;
        };
    Rig.converged(update.run());
    assertThat(update.count(CommitTask.class)).isEqualTo(2);
    assertThat(update.count(ReadChangesTask.class)).isOne();
    return update;
  }

  private static void optimize(TableStore store, Predicate<DataFile> chosen) {
    TableSnapshot table = store.load("dbo/t").orElseThrow();
    List<DataFile> files = table.files().stream().filter(chosen).toList();
    List<Integer> columns = IntStream.range(0, table.schema().fields().size()).boxed().toList();
    try (TableStore.FileWriter writer = store.write("dbo/t", table.schema())) {
      for (DataFile file : files) {
        try (TableStore.FileReader reader =
            store.read("dbo/t", table.schema(), file, columns, new TableStore.AllRows())) {
          writer.write(reader.next());
        }
      }
      TableChange change =
          new TableChange(
              table.schema(),
              List.of(writer.finish()),
              files,
              Map.of(),
              table.state().orElseThrow(),
              false,
              "OPTIMIZE");
      assertThat(store.commit("dbo/t", Optional.of(table), change)).isPresent();
    }
  }

  /** From the poll to the last commit, when each storage call takes 30 ms. */
  private Duration batchTime(String... tables) {
    change(tables);
    ScriptedUpdate update = new ScriptedUpdate(rig, time);
    update.millisPerStorageCall = 30;
    List<Duration> polls = new ArrayList<>();
    update.before =
        (task, context) -> {
          if (task instanceof PollTask) {
            polls.add(update.elapsed());
          }
          return context;
        };
    Rig.converged(update.run());
    return Stream.of(tables)
        .map(table -> update.commitTimes(table).get(0))
        .max(Comparator.naturalOrder())
        .orElseThrow()
        .minus(polls.get(0));
  }

  private static SourceReader withNoRoomFor(String table, SourceReader reader) {
    RowSink full =
        new RowSink() {
          @Override
          public void restart() {}

          @Override
          public void accept(ColumnBatch rows) {
            throw new OutOfMemoryError("Java heap space");
          }
        };
    return (SourceReader)
        Proxy.newProxyInstance(
            SourceReader.class.getClassLoader(),
            new Class<?>[] {SourceReader.class},
            (proxy, method, arguments) -> {
              List<?> reads = (List<?>) arguments[0];
              List<?> sinks = (List<?>) arguments[1];
              arguments[1] =
                  IntStream.range(0, reads.size())
                      .mapToObj(
                          i ->
                              ((ChangeRead) reads.get(i)).table().table().equals(table)
                                  ? full
                                  : sinks.get(i))
                      .toList();
              return method.invoke(reader, arguments);
            });
  }

  private static Duration longestGap(List<Duration> times, Duration end) {
    List<Duration> all =
        Stream.of(List.of(Duration.ZERO), times, List.of(end)).flatMap(List::stream).toList();
    return IntStream.range(1, all.size())
        .mapToObj(i -> all.get(i).minus(all.get(i - 1)))
        .max(Comparator.naturalOrder())
        .orElseThrow();
  }

  private ScriptedUpdate writingTo(String... tables) {
    change(tables);
    ScriptedUpdate update = new ScriptedUpdate(rig, time);
    update.everySecond = () -> change(tables);
    return update;
  }

  private void load(String... tables) {
    for (String table : tables) {
      source.table(table, "id int PRIMARY KEY, v int", "INSERT %s VALUES (1, 0)".formatted(table));
    }
    Rig.converged(new ScriptedUpdate(rig, time).run());
    time.pass(1000);
  }

  private void change(String... tables) {
    source.sql(
        Stream.of(tables).map("UPDATE %s SET v = v + 1;"::formatted).collect(Collectors.joining()));
    source.capture();
  }
}
