package io.tailrace.cli.monitor;

import com.fasterxml.jackson.databind.JsonNode;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.tailrace.core.closure.Lag;
import io.tailrace.core.closure.StopReason;
import io.tailrace.core.event.Event;
import io.tailrace.engine.table.TableReport;
import io.tailrace.pipeline.state.Events;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** The Prometheus metrics: counters of events, and gauges of the pipeline's condition. */
final class Metrics {
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Supplier<Condition> condition;
  private final MultiGauge tableStates;
  private final MultiGauge tablePositions;
  private final Timer durations;
  private final Counter skipped;
  private Instant updateStarted = Instant.EPOCH;

  Metrics(String pipeline, Supplier<Condition> condition) {
    this.condition = condition;
    registry.config().commonTags("pipeline", pipeline);
    gauge("healthy", "1 while the health check passes", now -> flag(now.isHealthy()));
    gauge("update.running", "1 during an update", now -> flag(now.running()));
    gauge(
        "capture.stalled", "1 while the capture job seems not to run", now -> flag(now.stalled()));
    gauge(
        "apply.lag.seconds",
        "From the oldest change not yet applied to the captured head, at the last poll",
        now -> seconds(now.lag().map(Lag::apply)));
    gauge(
        "capture.lag.seconds",
        "The age of the captured head when it last moved, at the last poll",
        now -> seconds(now.lag().map(Lag::capture)));
    gauge(
        "finalized.until.timestamp.seconds",
        "The commit time up to which all tables are complete",
        now -> timestamp(now.finalizedUntil()));
    tableStates =
        MultiGauge.builder("tailrace.table.state")
            .description("1 for the state that the table is in")
            .register(registry);
    tablePositions =
        MultiGauge.builder("tailrace.table.position.timestamp.seconds")
            .description("The commit time up to which the table is complete")
            .register(registry);
    durations =
        Timer.builder("tailrace.update.duration")
            .description("How long updates took")
            .register(registry);
    skipped = counter("triggers.skipped", "Triggers that fired during an update");
    // Prometheus sees no increase in a counter that first appears at 1.
    for (StopReason reason : StopReason.values()) {
      updates(reason.toString());
    }
    new JvmMemoryMetrics().bindTo(registry);
    new UptimeMetrics().bindTo(registry);
  }

  void count(Event event) {
    JsonNode details = Events.details(event);
    switch (event.eventType()) {
      case "create_update" -> updateStarted = event.timestamp();
      case "update_progress" -> countEnd(event, details);
      case "flow_progress" -> countRows(event, "change");
      case "operation_progress" -> countRows(event, "snapshot");
      case "warning" ->
          counter("warnings", "Warnings", "code", details.path("code").asText()).increment();
      default -> {}
    }
  }

  synchronized String scrape() {
    List<MultiGauge.Row<?>> states = new ArrayList<>();
    List<MultiGauge.Row<?>> positions = new ArrayList<>();
    for (Condition.Table table : condition.get().tables()) {
      Tags name = Tags.of("table", table.name());
      for (TableReport.State state : TableReport.State.values()) {
        states.add(
            MultiGauge.Row.of(name.and("state", state.toString()), flag(state == table.state())));
      }
      positions.add(MultiGauge.Row.of(name, timestamp(table.position())));
      rows(table.name(), "change");
    }
    tableStates.register(states, true);
    tablePositions.register(positions, true);
    return registry.scrape();
  }

  private void countEnd(Event event, JsonNode details) {
    String state = details.path("state").asText();
    if (state.equals("SKIPPED")) {
      skipped.increment();
      return;
    }
    updates(state.equals("FAILED") ? StopReason.FAILED.toString() : details.path("reason").asText())
        .increment();
    durations.record(Duration.between(updateStarted, event.timestamp()));
  }

  private void countRows(Event event, String kind) {
    long rows = Events.committedRows(event);
    if (rows > 0 && event.flowName() != null) {
      rows(event.flowName(), kind).increment((double) rows);
    }
  }

  private Counter updates(String reason) {
    return counter(
        "updates",
        "Updates that have ended. One failed table makes the reason 'failed'",
        "reason",
        reason);
  }

  private Counter rows(String table, String kind) {
    return counter("rows", "Source rows read and committed", "table", table, "kind", kind);
  }

  private Counter counter(String name, String help, String... tags) {
    return Counter.builder("tailrace." + name).description(help).tags(tags).register(registry);
  }

  private void gauge(String name, String help, ToDoubleFunction<Condition> value) {
    Gauge.builder("tailrace." + name, () -> value.applyAsDouble(condition.get()))
        .description(help)
        .register(registry);
  }

  private static double flag(boolean set) {
    return set ? 1 : 0;
  }

  private static double timestamp(Optional<Instant> time) {
    return seconds(time.map(known -> Duration.between(Instant.EPOCH, known)));
  }

  private static double seconds(Optional<Duration> duration) {
    return duration.map(known -> known.toMillis() / 1000.0).orElse(Double.NaN);
  }
}
