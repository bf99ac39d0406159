package io.tailrace.simulator.capture;

import io.tailrace.simulator.endpoint.Variation;
import io.tailrace.simulator.engine.catalog.Arguments;
import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.catalog.Procedure;
import io.tailrace.simulator.engine.catalog.Shape;
import io.tailrace.simulator.storage.Client;
import io.tailrace.simulator.value.SqlError;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The procedures that scan, clean up, and manage the jobs that do so. */
final class JobProcedures {
  private static final String TYPE = "@job_type nvarchar(20) = N'capture'";
  private static final String SETTINGS =
      """
      @maxtrans int = NULL, @maxscans int = NULL, @continuous bit = NULL,
      @pollinginterval bigint = NULL, @retention bigint = NULL, @threshold bigint = NULL""";
  private static final Shape HELP =
      new Shape(
          """
          job_id uniqueidentifier, job_type nvarchar(20), job_name sysname, maxtrans int,
          maxscans int, continuous bit, pollinginterval bigint, retention bigint, threshold bigint""");
  private static final long DOCUMENTED_POLLING_SECONDS = 5;

  private final Agent agent;

  JobProcedures(Agent agent) {
    this.agent = agent;
  }

  Map<String, Procedure> procedures() {
    return Map.of(
        "sp_cdc_scan",
        Procedure.of(
            "@maxtrans int = NULL, @maxscans int = NULL, @continuous tinyint = 0, @pollinginterval bigint = 0",
            this::scan),
        "sp_cdc_cleanup_change_table",
        Procedure.of(
            """
            @capture_instance sysname, @low_water_mark binary(10), @threshold bigint = 5000,
            @fCleanupFailed bit = 0 OUTPUT""",
            this::cleanChangeTable),
        "sp_cdc_start_job",
        Procedure.of(TYPE, this::start),
        "sp_cdc_stop_job",
        Procedure.of(TYPE, this::stop),
        "sp_cdc_help_jobs",
        Procedure.of("", (caller, arguments) -> help(caller)),
        "sp_cdc_change_job",
        Procedure.of(TYPE + "," + SETTINGS, this::change),
        "sp_cdc_add_job",
        Procedure.of("@job_type nvarchar(20), @start_job bit = 1," + SETTINGS, this::add),
        "sp_cdc_drop_job",
        Procedure.of(
            "@job_type nvarchar(20)",
            (caller, arguments) -> jobs(caller).drop(existing(caller, arguments))));
  }

  /**
   * Unlike a real server's, it works by default while the job runs, and without limits it reads
   * all.
   */
  private void scan(Caller caller, Arguments arguments) {
    Jobs jobs = jobs(caller);
    if (jobs.capturing() && caller.server().options().has(Variation.SCAN_REFUSED_WHILE_JOB_RUNS)) {
      throw new SqlError(
          22903,
          "Another connection is already running 'sp_replcmds' for Change Data Capture in the current database.");
    }
    LogReader reader = jobs.reader();
    boolean limited = arguments.value("@maxtrans") != null || arguments.value("@maxscans") != null;
    long transactions = CdcErrors.positive(arguments.number("@maxtrans", 500), 22991, "@maxtrans");
    long cycles =
        CdcErrors.positive(
            arguments.number("@maxscans", limited ? 10 : Integer.MAX_VALUE), 22970, "@maxscans");
    long continuous = arguments.number("@continuous", 0);
    long seconds = arguments.number("@pollinginterval", 0);
    if (continuous > 1) {
      throw new SqlError(22998, "The value of @continuous must be 0 or 1.");
    }
    if (continuous == 0 && seconds != 0) {
      throw new SqlError(22999, "The value of @pollinginterval must be 0 when @continuous is 0.");
    }
    Client client = caller.work().client();
    while (true) {
      try {
        reader.scan(client, caller.database(), (int) transactions, (int) cycles, () -> true);
      } catch (SqlError error) {
        reader.history().failed(error);
        throw error;
      }
      if (continuous == 0) {
        return;
      }
      client.pause(Duration.ofSeconds(seconds).plusMillis(10));
    }
  }

  private void cleanChangeTable(Caller caller, Arguments arguments) {
    if (!caller.catalog().cdcEnabled()) {
      throw CdcErrors.notEnabled(22910, caller);
    }
    new Cleanup(caller.database(), jobs(caller).reader(), caller.work()::atomically)
        .clean(
            CdcErrors.required(arguments, "@capture_instance"),
            (byte[]) arguments.value("@low_water_mark"),
            CdcErrors.positive(arguments.number("@threshold", 5000), 22850, "@threshold"));
    arguments.values().put("@fcleanupfailed", false);
  }

  /** The cleanup job runs to its end before this returns, so that a script need not wait for it. */
  private void start(Caller caller, Arguments arguments) {
    Jobs jobs = jobs(caller);
    Jobs.Type type = existing(caller, arguments);
    if (type == Jobs.Type.CLEANUP) {
      jobs.cleanUp(caller.database(), caller.work()::atomically);
    } else if (!jobs.startCapture(Duration.ZERO)) {
      throw refused("run", jobs.name(type), "already running");
    }
    caller.work().message(14243, "Job '" + jobs.name(type) + "' started successfully.");
  }

  private void stop(Caller caller, Arguments arguments) {
    Jobs jobs = jobs(caller);
    Jobs.Type type = existing(caller, arguments);
    if (type == Jobs.Type.CLEANUP || !jobs.stopCapture()) {
      throw refused("stop", jobs.name(type), "not currently running");
    }
    // Nothing that commits after this returns may still be captured.
    caller.work().atomically(jobs.reader()::holdOff);
    caller.work().message(14254, "Job '" + jobs.name(type) + "' stopped successfully.");
  }

  private void change(Caller caller, Arguments arguments) {
    Jobs jobs = jobs(caller);
    jobs.setSettings(jobs.settings().changed(existing(caller, arguments), arguments));
  }

  private void add(Caller caller, Arguments arguments) {
    Jobs jobs = jobs(caller);
    Jobs.Type type = type(arguments);
    jobs.setSettings(jobs.settings().changed(type, arguments));
    jobs.add(type, arguments.number("@start_job", 1) == 1);
  }

  private void help(Caller caller) {
    Jobs jobs = jobs(caller);
    JobSettings settings = jobs.settings();
    long seconds =
        Objects.requireNonNullElse(settings.pollingSeconds(), DOCUMENTED_POLLING_SECONDS);
    List<@Nullable Object[]> rows = new ArrayList<>();
    jobs.ids()
        .forEach(
            (type, id) ->
                rows.add(
                    type == Jobs.Type.CAPTURE
                        ? Shape.row(
                            id,
                            type.text(),
                            jobs.name(type),
                            settings.maxTransactions(),
                            settings.maxScans(),
                            settings.continuous(),
                            seconds,
                            0L,
                            0L)
                        : Shape.row(
                            id,
                            type.text(),
                            jobs.name(type),
                            0,
                            0,
                            false,
                            0L,
                            settings.retentionMinutes(),
                            settings.threshold())));
    caller.work().result(HELP.columns(caller.catalog().collation()), rows);
  }

  private Jobs jobs(Caller caller) {
    CdcErrors.requireOwnerOfEnabled(caller);
    return agent.jobs(caller.catalog());
  }

  private Jobs.Type existing(Caller caller, Arguments arguments) {
    Jobs.Type type = type(arguments);
    if (!jobs(caller).ids().containsKey(type)) {
      throw new SqlError(22997, "The " + type.text() + " job does not exist for this database.");
    }
    return type;
  }

  private static Jobs.Type type(Arguments arguments) {
    String text = String.valueOf(arguments.text("@job_type")).strip();
    return Arrays.stream(Jobs.Type.values())
        .filter(type -> type.text().equalsIgnoreCase(text))
        .findAny()
        .orElseThrow(
            () -> new SqlError(22992, "The job type '" + text + "' is not capture or cleanup."));
  }

  private static SqlError refused(String verb, String job, String reason) {
    return new SqlError(
        22022,
        "SQLServerAgent Error: Request to %s job %s refused because the job is %s."
            .formatted(verb, job, reason));
  }
}
