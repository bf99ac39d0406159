package io.tailrace.cli;

import io.tailrace.cli.monitor.ListenAddress;
import io.tailrace.cli.monitor.Monitor;
import io.tailrace.cli.output.UpdateDisplay;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.model.ScheduleSpec;
import io.tailrace.core.seam.Cancellation;
import io.tailrace.core.time.Durations;
import io.tailrace.pipeline.file.PipelineFile;
import io.tailrace.pipeline.schedule.Scheduler;
import io.tailrace.pipeline.schedule.Scheduler.Outcome;
import io.tailrace.pipeline.task.SystemClock;
import io.tailrace.pipeline.update.Seams;
import io.tailrace.pipeline.update.UpdateListener;
import io.tailrace.pipeline.update.UpdateReport;
import io.tailrace.pipeline.update.UpdateRequest;
import io.tailrace.pipeline.update.UpdateRequest.Cause;
import io.tailrace.pipeline.update.Updater;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "serve",
    description = "Run updates on the pipeline's schedule, or continuously, until stopped.",
    footer = "%nExample:%n  tailrace serve pipeline.yaml --listen 9464",
    sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ServeCommand implements Callable<Integer> {
  private static final long LAST_RECORD_SECONDS = 2;

  @ParentCommand Main main;

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  Path file;

  @Option(
      names = "--listen",
      paramLabel = "[HOST:]PORT",
      description = "Offer the report at /, and /metrics and /health. Default host: 127.0.0.1.")
  Optional<String> listen = Optional.empty();

  @Mixin LogFormatOption logFormat;

  @Override
  public Integer call() throws InterruptedException {
    logFormat.applyTo(main.terminal);
    Optional<ListenAddress> address = listen.map(ListenAddress::parse);
    PipelineSpec spec = PipelineFile.load(file);
    Seams seams = Seams.of(spec);
    Optional<Monitor> monitor = address.map(at -> Monitor.start(spec, seams, at, main.stop));
    try {
      serve(spec, new Served(new Updater(spec, seams), monitor));
    } finally {
      monitor.ifPresent(Monitor::close);
    }
    return ExitStatus.DONE;
  }

  private void serve(PipelineSpec spec, Served served) throws InterruptedException {
    served.monitor.ifPresent(monitor -> served.display.note("Listening on " + monitor.url()));
    served.display.note(
        "Serving pipeline %s %s.".formatted(spec.name(), describe(spec.schedule())));
    new Scheduler(spec.schedule(), served, new SystemClock()).run(main.stop);
    served.recorder.shutdown();
    served.recorder.awaitTermination(LAST_RECORD_SECONDS, TimeUnit.SECONDS);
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

  private final class Served implements Scheduler.Target {
    private final UpdateDisplay display = UpdateDisplay.withTimes(main.terminal, main.verbose);
    private final Updater updater;
    private final Optional<Monitor> monitor;
    private final UpdateListener watcher;

    /** The clock's thread also wakes the update, so it must not wait for the storage. */
    private final ExecutorService recorder = Executors.newSingleThreadExecutor();

    Served(Updater updater, Optional<Monitor> monitor) {
      this.updater = updater;
      this.monitor = monitor;
      this.watcher = monitor.isPresent() ? monitor.get() : UpdateListener.NONE;
    }

    @Override
    public Outcome update(UpdateRequest request, Cancellation cancellation) {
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
}
