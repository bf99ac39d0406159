package io.tailrace.core.error;

/** Why something failed. Users match on these names, so none is ever renamed or reused. */
public enum ErrorCode {
  INVALID_PIPELINE,
  INVALID_USAGE,
  UPDATE_RUNNING,
  SERVER_UNREACHABLE,
  LOGIN_REFUSED,
  PERMISSION_MISSING,
  SOURCE_FAILED,
  CDC_NOT_ENABLED,
  TABLE_NOT_FOUND,
  TIME_ZONE_UNKNOWN,
  COLUMN_NOT_FOUND,
  COLUMN_UNSUPPORTED,
  NAME_COLLISION,
  KEY_INVALID,
  KEY_NOT_UNIQUE,
  CONFIGURATION_CHANGED,
  CHANGES_PURGED,
  DATABASE_RESTORED,
  CAPTURE_INSTANCE_REPLACED,
  TABLE_RECREATED,
  SCHEMA_CHANGE_INCOMPATIBLE,
  SNAPSHOT_NOT_EXACT,
  TABLE_DIVERGED,
  FOREIGN_TABLE,
  TABLE_UNSUPPORTED,
  FORMAT_TOO_NEW,
  STATE_DAMAGED,
  STORAGE_FAILED,
  NO_PROGRESS,
  QUERY_FAILED,
  INTERNAL;

  /** Whether a new snapshot of the table mends it. */
  public boolean curedByFullRefresh() {
    return switch (this) {
      case CHANGES_PURGED,
          DATABASE_RESTORED,
          CAPTURE_INSTANCE_REPLACED,
          TABLE_RECREATED,
          SCHEMA_CHANGE_INCOMPATIBLE,
          SNAPSHOT_NOT_EXACT,
          TABLE_DIVERGED ->
          true;
      default -> false;
    };
  }
}
