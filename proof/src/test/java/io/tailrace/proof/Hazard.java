package io.tailrace.proof;

/** All that a seed can turn on: awkward work on the source, and faults. */
enum Hazard {
  LIVE_WRITER,
  INTERLEAVED_TRANSACTION,
  ROLLBACK,
  KEY_UPDATE,
  CAPTURE_LAG,
  ADD_COLUMN,
  /** A NOT NULL column with a default, which fills the rows that exist without a change row. */
  ADD_FILLED_COLUMN,
  DROP_COLUMN,
  WIDEN_COLUMN,
  INSTANCE_SWITCH,
  /** The old capture instance goes, whether or not a table still needs it. */
  EARLY_INSTANCE_DROP,
  /** Another CDC tool makes a second instance with fewer columns, and later drops it. */
  OTHER_TOOL,
  RENAME_TABLE,
  /** CDC is turned off, a column is renamed, and CDC is turned on again. */
  RENAME_COLUMN,
  /** A planned failover: the same log, in a database with another GUID and no capture job. */
  FAILOVER,
  CLEANUP,
  /** Cleanup up to the head, whether or not a table has come that far. */
  EARLY_CLEANUP,
  /** Change tracking forgets what no table needs any more. */
  TRACKING_CLEANUP,
  /** It forgets all, whether or not a table has come that far. */
  EARLY_TRACKING_CLEANUP,
  /** A table's tracking is turned off, its rows are changed, and it is turned on again. */
  TRACKING_OFF_AND_ON,
  /** Only a table without CDC can be truncated. */
  TRUNCATE,
  /** The table is dropped, and made again with other rows. */
  RECREATE_TABLE,
  /** The database goes back to a backup, so that LSNs repeat. */
  RESTORE,
  /** The server's local time repeats an hour, as at the end of daylight saving. */
  REPEATED_HOUR,
  /** An update runs on a machine whose clock is behind that of the last. */
  CLIENT_CLOCK_BEHIND,
  FULL_REFRESH,
  /** Days pass, so that the next update removes expired files. */
  LONG_PAUSE,
  RUNTIME_CAP,
  CANCEL,
  /** An update goes on after it has caught up, until it is cancelled. */
  CONTINUOUS,
  /** A task stays under way while the update goes on with its other work. */
  SLOW_TASK,
  /** A task has taken effect, and the coordinator learns of it late. */
  LATE_RESULT,
  LOST_RESULT,
  /** A task takes effect though it was cancelled, perhaps as the update ends. */
  IGNORED_CANCEL,
  /** A read waits for an open transaction, and holds its connection meanwhile. */
  LOCK_WAIT,
  /** The pipeline's state, its staged work and its event log are deleted between two updates. */
  STATE_LOSS,
  /** Another program deletes or appends rows of a table. */
  FOREIGN_COMMIT,
  /** Another program moves a table's rows to files of its own. */
  FOREIGN_OPTIMIZE,
  /** Another program deletes every file that a table's latest version does not need. */
  FOREIGN_VACUUM,
  /** The process dies. What it wrote stays. */
  CRASH,
  /** The machine dies, and with it what was not synced. */
  POWER_CUT,
  DISK_ERROR,
  DISK_FULL,
  UNKNOWN_COMMIT,
  CONNECTION_CUT,
  DEADLOCK_VICTIM,
  HUNG_QUERY,
  /** More errors in a row than are retried. */
  OUTAGE,
  /** A second update starts, and meets the lock. */
  SECOND_UPDATE,
  /** A second update runs to its end in the middle of the first, as if the lock had failed. */
  LOST_LOCK;

  /** The share of seeds that have it. It is small for those that leave less to check. */
  double share() {
    return switch (this) {
      case LIVE_WRITER, INTERLEAVED_TRANSACTION, ROLLBACK, KEY_UPDATE, CAPTURE_LAG -> 0.85;
      case RESTORE,
          RECREATE_TABLE,
          RENAME_COLUMN,
          REPEATED_HOUR,
          STATE_LOSS,
          LOST_RESULT,
          HUNG_QUERY ->
          0.2;
      default -> 0.45;
    };
  }
}
