package io.tailrace.pipeline.status;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.core.event.Event;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.spi.Storage;
import io.tailrace.delta.EventTable;
import io.tailrace.pipeline.state.Events;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/** Folds the event log into what a pipeline has done since some time, in bounded memory. */
public final class Activity implements Consumer<Event> {
  private static final int UPDATES_KEPT = 2_000;
  private static final int BATCHES_KEPT = 6;
  private static final int NOTICES_KEPT = 100;

  private final Instant since;
  private final History history = new History(UPDATES_KEPT);
  private final Series series = new Series();
  private final PriorityQueue<Batch> batches =
      new PriorityQueue<>(Comparator.comparingLong(Batch::rows));

  /** By subject, the most recent last. */
  private final Map<String, Notice> notices = new LinkedHashMap<>();

  private long updateCount;
  private boolean noticesDropped;

  /**
   * The changes that one commit brought to one table.
   *
   * @param ranges the rows of each range that it was read in
   */
  public record Batch(String table, Instant time, long rows, List<Long> ranges) {}

  /** A warning or an error, with the message and the time of its last occurrence. */
  public record Notice(
      Event.Level level,
      String code,
      Optional<String> table,
      String message,
      Instant last,
      long count) {}

  private Activity(Instant since) {
    this.since = since;
  }

  public static Activity read(PipelineSpec pipeline, Storage storage, Instant since, Instant now) {
    Activity activity = new Activity(since);
    new EventTable(storage, pipeline.eventLogFolder()).readWhatIsLeft(activity);
    activity.series.cover(now);
    return activity;
  }

  /** Newest first, with one that began earlier and reaches into the period. */
  public List<UpdateSummary> updates() {
    return history.updates().stream()
        .filter(
            update ->
                !update.ended().isBefore(since) || update.state() == UpdateSummary.State.UNFINISHED)
        .toList();
  }

  /** Counts those too that {@link #updates} has no room for. */
  public long updateCount() {
    return updateCount
        + updates().stream().filter(update -> update.started().isBefore(since)).count();
  }

  public Series series() {
    return series;
  }

  /** Largest first. */
  public List<Batch> largestBatches() {
    return batches.stream().sorted(Comparator.comparingLong(Batch::rows).reversed()).toList();
  }

  /** Newest first. */
  public List<Notice> notices() {
    return notices.values().stream().sorted(Comparator.comparing(Notice::last).reversed()).toList();
  }

  /** Whether there were more than {@link #notices} has room for. */
  public boolean noticesDropped() {
    return noticesDropped;
  }

  @Override
  public void accept(Event event) {
    history.accept(event);
    if (event.timestamp().isBefore(since)) {
      return;
    }
    JsonNode details = Events.details(event);
    if (event.level() == Event.Level.ERROR) {
      onError(event);
    }
    switch (event.eventType()) {
      case "create_update" -> {
        updateCount++;
        series.cover(event.timestamp());
      }
      case "warning" -> notice(event, details.path("code").asText(), event.message());
      case "cut_completed" -> onCut(event, details);
      case "flow_progress" -> onBatch(event, details);
      case "operation_progress" ->
          series.add(new Series.Sample(event.timestamp(), 0, Events.committedRows(event), -1, -1));
      default -> {}
    }
  }

  private void onCut(Event event, JsonNode details) {
    series.add(
        new Series.Sample(
            event.timestamp(),
            0,
            0,
            details.path("apply_lag_ms").asLong(-1),
            details.path("capture_lag_ms").asLong(-1)));
  }

  private void onBatch(Event event, JsonNode details) {
    long rows = Events.committedRows(event);
    if (rows == 0 || event.flowName() == null) {
      return;
    }
    series.add(new Series.Sample(event.timestamp(), rows, 0, -1, -1));
    List<Long> ranges =
        details.path("ranges").valueStream().map(range -> range.path("rows").asLong()).toList();
    batches.add(new Batch(event.flowName(), event.timestamp(), rows, ranges));
    if (batches.size() > BATCHES_KEPT) {
      batches.remove();
    }
  }

  private void onError(Event event) {
    String message = Events.errorText(event);
    // An update's last event repeats the error of its first failed table.
    if (event.flowName() != null
        || notices.values().stream()
            .noneMatch(other -> other.table().isPresent() && other.message().equals(message))) {
      notice(event, Events.error(event).path("code").asText(), message);
    }
  }

  private void notice(Event event, String code, String message) {
    // Times, LSNs and counts differ between the messages of one lasting trouble. Names do not.
    String subject =
        code + " " + event.flowName() + " " + message.replaceAll("\\b\\d[\\w:.,-]*", "");
    Notice earlier = notices.remove(subject);
    notices.put(
        subject,
        new Notice(
            event.level(),
            code,
            Optional.ofNullable(event.flowName()),
            message,
            event.timestamp(),
            earlier == null ? 1 : earlier.count() + 1));
    if (notices.size() > NOTICES_KEPT) {
      notices.remove(notices.keySet().iterator().next());
      noticesDropped = true;
    }
  }
}
