package io.tailrace.pipeline.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.core.closure.StopReason;
import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.event.Event;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.spi.Clock;
import io.tailrace.core.spi.Storage;
import io.tailrace.engine.dispatch.Limits;
import io.tailrace.engine.dispatch.SystemClock;
import io.tailrace.engine.table.TableReport;
import io.tailrace.pipeline.check.Checks;
import io.tailrace.pipeline.check.Finding;
import io.tailrace.pipeline.file.PipelineFile;
import io.tailrace.pipeline.update.EngineProvider;
import io.tailrace.pipeline.update.Environment;
import io.tailrace.pipeline.update.UpdateListener;
import io.tailrace.pipeline.update.UpdateReport;
import io.tailrace.pipeline.update.UpdateRequest;
import io.tailrace.pipeline.update.UpdateRunner;
import io.tailrace.pipeline.verify.Verifier;
import io.tailrace.pipeline.verify.VerifyRequest;
import io.tailrace.pipeline.verify.VerifyResult;
import io.tailrace.simulator.Fault;
import io.tailrace.simulator.Simulator;
import io.tailrace.storage.LocalStorage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A source, a pipeline file and its lake, for tests of whole updates. */
public final class Rig implements AutoCloseable {
  public final Source source;
  public final Lake lake;
  public final Path folder;

  /** The events of the last run. */
  public final List<Event> events = new CopyOnWriteArrayList<>();

  /** The pipeline file's top-level entries, each in YAML's flow style. */
  private final Map<String, String> file = new LinkedHashMap<>();

  private UnaryOperator<Storage> storage = UnaryOperator.identity();
  private UnaryOperator<Limits> tuning = UnaryOperator.identity();
  private Clock clock = new SystemClock();

  public Rig(Path folder) {
    this(folder, "", null);
  }

  public Rig(Path folder, String databaseOptions, Consumer<Simulator.Builder> simulator) {
    try {
      this.source = new Source(folder, databaseOptions, simulator);
    } catch (SQLException failure) {
      throw new IllegalStateException(failure);
    }
    this.folder = folder;
    this.lake = new Lake(new LocalStorage(folder.resolve("lake")));
    set("name", "test");
    set("storage", "lake");
    set("connection", "{url: '%s'}".formatted(source.url()));
    set("smart_closure", "{min_runtime: 0s, max_runtime: 1m}");
    set("engine", "{parallelism: 2, poll_interval: 50ms}");
    objects("{schema: {source_schema: dbo}}");
  }

  public Rig set(String key, String value) {
    file.put(key, value);
    return this;
  }

  public Rig objects(String... objects) {
    return set("ingestion_definition", "{objects: [%s]}".formatted(String.join(", ", objects)));
  }

  /** Every table of dbo, with these entries of a table_configuration. */
  public Rig configure(String configuration) {
    return objects(
        "{schema: {source_schema: dbo, table_configuration: {%s}}}".formatted(configuration));
  }

  /** One source table in each mode, with the mode's name as its destination's schema. */
  public Rig everyMode(String table, String configuration) {
    return objects(
        Stream.of(ScdType.values())
            .map(
                mode ->
                    "{table: {source_schema: dbo, source_table: %s, destination_schema: %s, table_configuration: {scd_type: %2$s%s}}}"
                        .formatted(
                            table, mode, configuration.isEmpty() ? "" : ", " + configuration))
            .toArray(String[]::new));
  }

  /** Logs in as the user reader, who may select from these tables and their first change tables. */
  public Rig withLeastGrants(String... tables) {
    // A login belongs to the server, and would outlast the scratch database of a real one.
    source.simulator();
    source.sql(
        "CREATE LOGIN robot WITH PASSWORD = 'Few-rights-71'", "CREATE USER reader FOR LOGIN robot");
    for (String table : tables) {
      source.sql(
          "GRANT SELECT ON dbo.%s TO reader; GRANT SELECT ON cdc.dbo_%1$s_CT TO reader"
              .formatted(table));
    }
    return set(
        "connection",
        "{url: '%s', user: robot, password: Few-rights-71, time_zone: UTC}"
            .formatted(source.anonymousUrl()));
  }

  /** The messages of the last run's warnings with that code. */
  public List<String> warnings(String code) {
    return events.stream()
        .filter(event -> event.eventType().equals("warning"))
        .filter(event -> event.details().contains('"' + code + '"'))
        .map(Event::message)
        .toList();
  }

  /** What {@code check} finds at that level, each as its code, message and fix. */
  public List<String> check(Finding.Level level) {
    return Checks.run(pipeline(), environment(), new Cancellation()).stream()
        .filter(finding -> finding.level() == level)
        .map(
            one -> "%s %s %s".formatted(one.code().orElse(""), one.message(), one.fix().orElse("")))
        .toList();
  }

  public List<VerifyResult> verify(boolean repair) {
    return new Verifier(pipeline(), environment(), stage -> {})
        .run(new VerifyRequest(List.of(), Duration.ZERO, repair), new Cancellation());
  }

  public Rig storage(UnaryOperator<Storage> wrapper) {
    storage = wrapper;
    return this;
  }

  public Rig clock(Clock replacement) {
    clock = replacement;
    return this;
  }

  public Rig tune(UnaryOperator<Limits> change) {
    tuning = change;
    return this;
  }

  /**
   * Makes a few rows take the paths of many: small chunks, spilled runs, several files, staging.
   */
  public Rig tiny(long readRows) {
    return tune(
        t -> new Limits(1, readRows, 2048, 256, 1024, t.patience(), Duration.ZERO, t.retryDelay()));
  }

  public Path writeFile() {
    try {
      return Files.write(
          folder.resolve("pipeline.yaml"),
          file.entrySet().stream().map(entry -> entry.getKey() + ": " + entry.getValue()).toList());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  public PipelineSpec pipeline() {
    return PipelineFile.load(writeFile());
  }

  public UpdateRunner updater() {
    return new UpdateRunner(pipeline(), environment());
  }

  public Environment environment() {
    PipelineSpec pipeline = pipeline();
    Clock time = clock;
    UnaryOperator<Limits> change = tuning;
    return new Environment(
        time,
        storage.apply(lake.storage()),
        () -> EngineProvider.workers(pipeline, time),
        parallelism -> change.apply(withQuickRetries(Limits.forParallelism(parallelism))));
  }

  /** Lets capture catch up, runs an update, and requires that it converges. */
  public UpdateReport run() {
    source.capture();
    return converged(update());
  }

  /** As {@link #run}, with a full refresh of these source tables. */
  public UpdateReport refresh(String... tables) {
    source.capture();
    return converged(update(refreshOf(tables), new Cancellation()));
  }

  /** Lets capture catch up, runs an update, and returns why exactly this one table stopped. */
  public TailraceException stop(String destination) {
    source.capture();
    UpdateReport report = update();
    assertThat(report.state()).isEqualTo(UpdateReport.State.FAILED);
    assertThat(report.caughtUp()).isFalse();
    assertThat(report.error()).isEmpty();
    assertThat(report.tables())
        .filteredOn(table -> table.error().isPresent())
        .extracting(table -> table.destination().toString())
        .containsExactly(destination);
    return table(report, destination).error().orElseThrow();
  }

  /** An update, with capture wherever it is, that may end in any way. */
  public UpdateReport update() {
    return update(UpdateRequest.of(UpdateRequest.Cause.API_CALL), new Cancellation());
  }

  public UpdateReport update(UpdateRequest request, Cancellation cancellation) {
    events.clear();
    return updater()
        .run(
            request,
            new UpdateListener() {
              @Override
              public void onEvent(Event event) {
                events.add(event);
              }
            },
            cancellation);
  }

  public static UpdateRequest refreshOf(String... tables) {
    return new UpdateRequest(
        UpdateRequest.Cause.API_CALL, List.of(), false, List.of(tables), Optional.empty(), false);
  }

  public static UpdateReport converged(UpdateReport report) {
    Stream.concat(
            report.error().stream(), report.tables().stream().flatMap(t -> t.error().stream()))
        .findFirst()
        .ifPresent(
            failure -> {
              throw new AssertionError("The update failed: " + failure.code(), failure);
            });
    assertThat(report.reason()).as("%s", report).isEqualTo(StopReason.LAG_CONVERGED);
    assertThat(report.caughtUp()).isTrue();
    return report;
  }

  public static TableReport table(UpdateReport report, String destination) {
    return report.tables().stream()
        .filter(table -> table.destination().toString().equals(destination))
        .findFirst()
        .orElseThrow();
  }

  /** Requires that a table of dbo has the same rows on both sides. For values that print alike. */
  public void assertSame(String table) {
    assertThat(lake.rows("dbo/" + table).stream().sorted().toList())
        .isEqualTo(source.rows("SELECT * FROM dbo.[" + table + "]").stream().sorted().toList());
  }

  public List<String> messages(String eventType) {
    return events.stream()
        .filter(e -> e.eventType().equals(eventType))
        .map(Event::message)
        .toList();
  }

  /** The payloads of the last run's events of one type. */
  public List<JsonNode> details(String eventType) {
    List<JsonNode> details = new ArrayList<>();
    for (Event event : events) {
      if (event.eventType().equals(eventType)) {
        try {
          details.add(new ObjectMapper().readTree(event.details()).get(eventType));
        } catch (IOException failure) {
          throw new UncheckedIOException(failure);
        }
      }
    }
    return details;
  }

  /** Gives the fault to the first of the product's requests whose text has this part in it. */
  public AtomicBoolean once(String sqlPart, Supplier<Fault> fault) {
    AtomicBoolean fired = new AtomicBoolean();
    source
        .simulator()
        .onRequest(
            request ->
                request.program().equals("tailrace")
                        && request.sql().contains(sqlPart)
                        && !fired.getAndSet(true)
                    ? fault.get()
                    : Fault.none());
    return fired;
  }

  @Override
  public void close() throws SQLException, IOException {
    source.close();
  }

  private static Limits withQuickRetries(Limits t) {
    return new Limits(
        t.floorRows(),
        t.readRows(),
        t.sortBytes(),
        t.inlineBytes(),
        t.fileBytes(),
        t.patience(),
        t.stageAfter(),
        Duration.ofMillis(5));
  }
}
