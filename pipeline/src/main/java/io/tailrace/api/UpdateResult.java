package io.tailrace.api;

import io.tailrace.engine.table.TableReport;
import io.tailrace.pipeline.update.UpdateReport;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** How an update ended, together with any that its schema changes started. */
public final class UpdateResult {
  private final UpdateReport report;

  UpdateResult(UpdateReport report) {
    this.report = report;
  }

  /** Whether it stopped by itself with no error: it neither failed nor was cancelled. */
  public boolean completed() {
    return report.state() == UpdateReport.State.COMPLETED;
  }

  /**
   * Why it stopped: {@code lag-converged}, {@code max-runtime-cap-hit}, {@code capture-stalled},
   * {@code schema-change}, {@code failed} or {@code canceled}.
   */
  public String reason() {
    return report.reason().toString();
  }

  public boolean caughtUp() {
    return report.caughtUp();
  }

  /** The id of the last update, as in the event log. */
  public String updateId() {
    return report.updateId();
  }

  /** How many updates ran. Each schema change starts one more. */
  public int updates() {
    return report.updates();
  }

  /** The snapshot and change rows read. */
  public long rows() {
    return report.rows();
  }

  /** The source's commit time up to which all tables are complete. */
  public Optional<Instant> finalizedUntil() {
    return report.finalizedUntil();
  }

  public List<Table> tables() {
    return report.tables().stream().map(Table::new).toList();
  }

  /** What failed the update as a whole, or else its first failed table. */
  public Optional<PipelineException> error() {
    return report
        .error()
        .or(() -> report.tables().stream().flatMap(table -> table.error().stream()).findFirst())
        .map(PipelineException::new);
  }

  @Override
  public String toString() {
    return "%s (reason=%s, rows=%d)".formatted(report.state(), reason(), rows());
  }

  /** Where one destination table stands. */
  public static final class Table {
    private final TableReport report;

    private Table(TableReport report) {
      this.report = report;
    }

    /** {@code schema.table}, after the catalog if it has one. */
    public String destination() {
      return report.destination().toString();
    }

    /** {@code SCHEMA.TABLE} in the source. */
    public String source() {
      return report.source().toString();
    }

    /**
     * {@code snapshotting}, {@code behind}, {@code settling}, {@code current} or {@code failed}.
     */
    public String state() {
      return report.state().toString();
    }

    /** The snapshot and change rows read for it. */
    public long rows() {
      return report.rows();
    }

    /** The LSN that it has reached, as {@code 0x} and 20 hex digits. */
    public Optional<String> position() {
      return report.position().map(commit -> commit.lsn().toString());
    }

    /** Its Delta version; empty until its snapshot is committed. */
    public OptionalLong version() {
      return report.version();
    }

    public Optional<PipelineException> error() {
      return report.error().map(PipelineException::new);
    }

    @Override
    public String toString() {
      return destination() + " " + state();
    }
  }
}
