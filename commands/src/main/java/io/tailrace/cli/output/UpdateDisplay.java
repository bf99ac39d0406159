package io.tailrace.cli.output;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.event.Event;
import io.tailrace.engine.table.TableReport;
import io.tailrace.pipeline.state.Events;
import io.tailrace.pipeline.update.UpdateListener;
import io.tailrace.pipeline.update.UpdateReport;
import io.tailrace.pipeline.update.UpdateRequest;
import io.tailrace.pipeline.update.UpdateRunner;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Shows updates on standard error: bars in a terminal, and a plain line per event elsewhere. */
public final class UpdateDisplay implements UpdateListener {
  /** In a terminal the bars say what these would. */
  private static final Set<String> SHOWN_BY_BARS =
      Set.of("flow_progress", "operation_progress", "cut_completed");

  private final Terminal terminal;
  private final boolean verbose;
  private final boolean withTimes;
  private final Set<String> shownErrors = ConcurrentHashMap.newKeySet();
  private final Set<String> tracedErrors = ConcurrentHashMap.newKeySet();

  private UpdateDisplay(Terminal terminal, boolean verbose, boolean withTimes) {
    this.terminal = terminal;
    this.verbose = verbose;
    this.withTimes = withTimes;
  }

  public static UpdateDisplay of(Terminal terminal, boolean verbose) {
    return new UpdateDisplay(terminal, verbose, false);
  }

  /** For a process that runs for long: each line starts with the time. */
  public static UpdateDisplay withTimes(Terminal terminal, boolean verbose) {
    return new UpdateDisplay(terminal, verbose, true);
  }

  /** Runs an update, and shows its progress and each of its errors once. */
  public UpdateReport run(UpdateRunner updater, UpdateRequest request, Cancellation cancellation) {
    return run(updater, request, UpdateListener.NONE, cancellation);
  }

  public UpdateReport run(
      UpdateRunner updater,
      UpdateRequest request,
      UpdateListener other,
      Cancellation cancellation) {
    shownErrors.clear();
    tracedErrors.clear();
    try {
      UpdateReport report = updater.run(request, and(other), cancellation);
      showErrors(report.tables());
      report.error().ifPresent(this::showError);
      return report;
    } finally {
      terminal.show(List.of());
    }
  }

  public void note(String text) {
    terminal.note(
        withTimes && !terminal.logsJson()
            ? Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + text
            : text);
  }

  /** An error is shown from the report, which has its code and its next step apart. */
  @Override
  public void onEvent(Event event) {
    if (terminal.logsJson()) {
      terminal.log(JsonLog.line(event));
      shownErrors.add(Events.error(event).path("message").asText());
    } else if (event.eventType().equals("update_progress")) {
      note(event.message());
    } else if (event.level() == Event.Level.WARN) {
      note("warning: " + event.message());
    } else if (event.level() == Event.Level.INFO && (verbose || isNews(event.eventType()))) {
      note(event.message());
    }
  }

  private boolean isNews(String eventType) {
    return !eventType.equals("flow_definition")
        && !(terminal.isInteractive() && SHOWN_BY_BARS.contains(eventType));
  }

  @Override
  public void onProgress(List<TableReport> tables) {
    showErrors(tables);
    if (terminal.isInteractive()) {
      terminal.show(ProgressBars.lines(tables));
    }
  }

  private void showErrors(List<TableReport> tables) {
    tables.forEach(table -> table.error().ifPresent(this::showError));
  }

  private void showError(TailraceException error) {
    boolean isNew = shownErrors.add(error.problem());
    if (terminal.logsJson()) {
      // Its event has said all but the stack trace.
      if ((verbose && tracedErrors.add(error.problem())) || isNew) {
        terminal.error(error, verbose);
      }
    } else if (isNew) {
      note(Terminal.describe(error));
      if (verbose) {
        terminal.stackTrace(error);
      }
    }
  }
}
