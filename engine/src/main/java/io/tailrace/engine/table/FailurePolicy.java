package io.tailrace.engine.table;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.TableConfiguration;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.engine.state.TableState;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/** What a failure means for its table. */
public final class FailurePolicy {
  /** A source that differs from its catalog this often in a row will not settle by asking again. */
  static final int MOST_DRIFTS = 3;

  /** A table that another program commits to this often in a row is being fought over. */
  static final int MOST_CONFLICTS = 10;

  private static final int MOST_RETRIES = 5;

  private FailurePolicy() {}

  /**
   * How long a continuous update waits before it tries again. Empty if the fault will not pass by
   * itself, or has not after a minute of tries.
   */
  public static Optional<Duration> backoff(TailraceException error, int earlierFaults) {
    boolean mayPass =
        switch (error.code()) {
          case STORAGE_FAILED, SERVER_UNREACHABLE, SOURCE_FAILED, ENGINE_FAILED, STATE_DAMAGED ->
              true;
          default -> false;
        };
    return mayPass && earlierFaults < MOST_RETRIES
        ? Optional.of(Duration.ofSeconds(2L << earlierFaults))
        : Optional.empty();
  }

  /** Whether the table, or the snapshot that it was taking, cannot go on from its position. */
  static boolean breaksTable(TailraceException error) {
    return error.code().curedByFullRefresh() || error.code() == ErrorCode.KEY_NOT_UNIQUE;
  }

  /**
   * Whether what the job has done so far is of no more use. A login that lacks a permission may
   * have read placeholders, or only some of the rows.
   */
  static boolean spoilsJob(TailraceException error) {
    return breaksTable(error)
        || error.code() == ErrorCode.STATE_DAMAGED
        || error.code() == ErrorCode.PERMISSION_MISSING;
  }

  /** Whether {@code auto_full_refresh_policy} answers the failure with a refresh. */
  static boolean refreshesByPolicy(
      TailraceException error, TableState stored, TableConfiguration configuration, Instant now) {
    Instant last = stored.refreshedAt();
    // A refresh would take up a wrong hash_key, and nobody would notice.
    boolean sameKey =
        stored.layout().columns().stream()
            .filter(StoredColumn::isLive)
            .flatMap(column -> Stream.ofNullable(column.hashKeyId()))
            .allMatch(configuration.privacy()::hasKey);
    return error.allowsAutomaticRefresh()
        && sameKey
        && configuration
            .autoRefreshInterval()
            .filter(interval -> last == null || !now.isBefore(last.plus(interval)))
            .isPresent();
  }
}
