package io.tailrace.pipeline.check;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.SchemaDrift;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.engine.dispatch.ThreadWorkers;
import io.tailrace.pipeline.check.Finding.Topic;
import io.tailrace.pipeline.update.Environment;
import io.tailrace.pipeline.update.Inspection;
import io.tailrace.sqlserver.ServerInfo;
import io.tailrace.sqlserver.SqlServer;
import io.tailrace.sqlserver.cdc.CdcErrors;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Tests everything that an update needs. It takes no lock, and changes neither the lake nor the
 * source.
 */
public final class Checks {
  private final PipelineSpec pipeline;
  private final Environment environment;
  private final SqlServer source;
  private final Cancellation cancellation;
  private final List<Finding> findings = new ArrayList<>();

  private Checks(
      PipelineSpec pipeline, Environment environment, SqlServer source, Cancellation cancellation) {
    this.pipeline = pipeline;
    this.environment = environment;
    this.source = source;
    this.cancellation = cancellation;
  }

  /** All findings, by topic. One that fails hides only the tests that depend on it. */
  public static List<Finding> run(
      PipelineSpec pipeline, Environment environment, Cancellation cancellation) {
    try (SqlServer source = environment.connect(pipeline.connection())) {
      Checks checks = new Checks(pipeline, environment, source, cancellation);
      ThreadWorkers.call(cancellation, checks::all);
      return checks.findings.stream()
          .distinct()
          .sorted(Comparator.comparing(Finding::topic))
          .toList();
    }
  }

  private boolean all() {
    pipeline
        .warnings()
        .forEach(
            warning ->
                findings.add(
                    Finding.warning(Topic.SETTINGS, warning, "Remove it from the pipeline file.")
                        .withCode("SETTING_IGNORED")));
    Finding storage = StorageCheck.of(pipeline, environment.storage());
    findings.add(storage);
    return attempt(() -> ofSource(storage.level() == Finding.Level.OK));
  }

  private void ofSource(boolean lakeIsUsable) {
    ServerInfo server = source.catalog(cancellation).serverInfo();
    findings.add(
        Finding.ok(
            Topic.LOGIN,
            "Connected to %s at %s, as the user %s."
                .formatted(server.database(), pipeline.connection().address(), server.user())));
    findings.add(ConnectionChecks.tls(pipeline.connection()));
    findings.add(ConnectionChecks.roundTrip(source.survey(cancellation), environment.clock()));
    TableChecks tables = new TableChecks(pipeline, source, server, cancellation);
    CaptureChecks capture =
        new CaptureChecks(pipeline, source, server, environment.clock(), cancellation);
    findings.add(
        server.cdcEnabled()
            ? Finding.ok(Topic.CDC, "CDC is enabled on the database.")
            : Finding.of(CdcErrors.databaseNotTracked(server)));
    attempt(() -> findings.addAll(capture.withoutCdc()));
    if (!server.cdcEnabled()) {
      return;
    }
    source.useZone(
        Optional.ofNullable(pipeline.connection().timeZone())
            .filter(server::agreesWith)
            .or(server::trustedZone)
            .orElse(server.now().getOffset()));
    attempt(() -> findings.addAll(capture.all()));
    boolean readsCommitTimes = attempt(() -> source.log(cancellation).commitAt(Lsn.ZERO));
    // With no lake to open, the source is tested as for a first update.
    Environment inspected =
        lakeIsUsable ? environment : environment.withStorage(StorageCheck.emptyLake());
    Inspection inspection = Inspection.of(pipeline, inspected, source, List.of(), cancellation);
    findings.add(ConnectionChecks.zone(inspection));
    inspection.warnings().forEach(warning -> findings.add(Finding.of(warning)));
    findings.addAll(tables.of(inspection, readsCommitTimes));
    passIfSilent(
        Topic.GRANTS, "The login may read the tables, their changes and the commit times.");
    passIfSilent(Topic.KEYS, "The changes of every table can be matched with its rows.");
    passIfSilent(Topic.COLUMNS, "Every selected column is captured.");
  }

  /** A table that has a problem was not tested to the end, so nothing is claimed of all tables. */
  private void passIfSilent(Topic topic, String message) {
    if (findings.stream()
        .noneMatch(
            one ->
                one.topic() == topic
                    || (one.table().isPresent() && one.level() == Finding.Level.PROBLEM))) {
      findings.add(Finding.ok(topic, message));
    }
  }

  private boolean attempt(Runnable tests) {
    try {
      tests.run();
      return true;
    } catch (TailraceException | SchemaDrift | UncheckedIOException failure) {
      findings.add(Finding.of(TailraceException.of(failure)));
      return false;
    }
  }
}
