package io.tailrace.cli;

import io.tailrace.cli.monitor.ListenAddress;
import io.tailrace.cli.monitor.Monitor;
import io.tailrace.cli.output.UpdateDisplay;
import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.model.ScheduleSpec;
import io.tailrace.core.time.Durations;
import io.tailrace.engine.dispatch.SystemClock;
import io.tailrace.pipeline.erase.Handover;
import io.tailrace.pipeline.schedule.Scheduler;
import io.tailrace.pipeline.schedule.Scheduler.Outcome;
import io.tailrace.pipeline.update.Environment;
import io.tailrace.pipeline.update.UpdateListener;
import io.tailrace.pipeline.update.UpdateReport;
import io.tailrace.pipeline.update.UpdateRequest;
import io.tailrace.pipeline.update.UpdateRequest.Cause;
import io.tailrace.pipeline.update.UpdateRunner;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** One pipeline under {@code serve}: runs its updates when they are due, and shows them. */
final class Service implements Scheduler.Target {
  private static final long LAST_RECORD_SECONDS = 2;

  private final Main main;
  private final UpdateDisplay display;
  private final UpdateRunner updater;
  private final Handover handover;
  private final Optional<Monitor> monitor;
  private final UpdateListener watcher;

  /** The clock's thread also wakes the update, so it must not wait for the storage. */
  private final ExecutorService recorder = Executors.newSingleThreadExecutor();

  private Service(Main main, UpdateRunner updater, Handover handover, Optional<Monitor> monitor) {
    this.handover = handover;
    this.main = main;
    this.display = UpdateDisplay.withTimes(main.terminal, main.verbose);
    this.updater = updater;
    this.monitor = monitor;
    this.watcher = monitor.isPresent() ? monitor.get() : UpdateListener.NONE;
  }

  /** Returns once the program is told to stop. */
  static void run(Main main, PipelineSpec spec, Optional<String> listen)
      throws InterruptedException {
    Environment environment = Environment.of(spec);
    Optional<Monitor> monitor =
        listen.map(at -> Monitor.start(spec, environment, ListenAddress.parse(at), main.stop));
    try {
      new Service(
              main, new UpdateRunner(spec, environment), new Handover(spec, environment), monitor)
          .serve(spec);
    } finally {
      monitor.ifPresent(Monitor::close);
    }
  }

  private void serve(PipelineSpec spec) throws InterruptedException {
    monitor.ifPresent(monitor -> display.note("Listening on " + monitor.url()));
    display.note("Serving pipeline %s %s.".formatted(spec.name(), describe(spec.schedule())));
    new Scheduler(spec.schedule(), this, new SystemClock()).run(main.stop);
    recorder.shutdown();
    recorder.awaitTermination(LAST_RECORD_SECONDS, TimeUnit.SECONDS);
  }

  private static String describe(ScheduleSpec schedule) {
    if (schedule instanceof ScheduleSpec.Every every) {
      return "every " + Durations.format(every.interval());
    }
    if (schedule instanceof ScheduleSpec.Cron cron) {
      return "at '%s' in %s".formatted(cron.quartzExpression(), cron.zone());
    }
    return schedule instanceof ScheduleSpec.Paused ? "with its schedule paused" : "continuously";
  }

  @Override
  public Outcome update(UpdateRequest request, Cancellation cancellation) {
    return handover.serve(
        cancellation,
        own -> run(request, own),
        () -> display.note("Pausing until an erasure has ended."));
  }

  private Outcome run(UpdateRequest request, Cancellation cancellation) {
    try {
      UpdateReport report = display.run(updater, request, watcher, cancellation);
      monitor.ifPresent(present -> present.onEnd(report));
      return report.state() == UpdateReport.State.FAILED ? Outcome.FAILED : Outcome.ENDED;
    } catch (RuntimeException e) {
      TailraceException error = TailraceException.of(e);
      if (error.code() == ErrorCode.UPDATE_RUNNING) {

        return Outcome.SKIPPED;
      }
      monitor.ifPresent(present -> present.onFailure(error));
      main.terminal.error(error, main.verbose);
      return Outcome.FAILED;
    }
  }

  @Override
  public void skipTrigger() {
    recorder.execute(this::recordSkipped);
  }

  private void recordSkipped() {
    try {
      updater.recordSkipped(Cause.JOB_TASK, display.and(watcher));
    } catch (RuntimeException e) {
      main.terminal.error(TailraceException.of(e), main.verbose);
    }
  }

  @Override
  public void waiting(Optional<Scheduler.Start> next) {
    display.note(
        next.map(
                start ->
                    "The next %s is at %s."
                        .formatted(
                            start.cause() == Cause.RETRY_ON_FAILURE ? "try" : "update",
                            start.time().truncatedTo(ChronoUnit.SECONDS)))
            .orElse("No update is scheduled. 'tailrace run' starts one."));
  }
}
