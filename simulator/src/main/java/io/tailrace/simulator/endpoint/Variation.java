package io.tailrace.simulator.endpoint;

/** Something that a real server does or may do, and that the simulator does only when asked. */
public enum Variation {
  /** An update that leaves every value as it is writes both images, with no bit of the mask set. */
  SAME_VALUE_UPDATE_CAPTURED,

  /**
   * A key update writes its inserts before its deletes. An insert that takes over a unique key from
   * one of the deleted rows still follows them.
   */
  KEY_UPDATE_INSERTS_FIRST,

  /**
   * Where a key update gives a row the primary key that another row gave up, that key gets a before
   * image and an after image in place of a delete and an insert.
   */
  KEY_UPDATE_COLLAPSED,

  /** A change of only the case or the trailing spaces of a key is a delete and an insert. */
  KEY_SPELLING_AS_DELETE_AND_INSERT,

  /** A before image holds an xml or spatial value that the update left as it is. */
  XML_AND_SPATIAL_IN_BEFORE_IMAGE,

  /** With 8, 16, 24 or so captured columns, the mask begins with one more byte. */
  SPARE_MASK_BYTE,

  /** A type change writes both images of each row that has a value in the column. */
  TYPE_CHANGE_CAPTURED,

  /** A switch into or out of a tracked table gets a row in the DDL history. */
  SWITCH_IN_DDL_HISTORY,

  /** A restore leaves the recovery fork as the backup has it. */
  RESTORE_KEEPS_FORK,

  /** A bit NOT NULL column that is no part of a unique key is NULL in deletes. */
  BIT_NULL_IN_DELETE,

  /** Captured char and varchar text loses the characters that the database's code page lacks. */
  TEXT_THROUGH_DATABASE_CODE_PAGE,

  /** sp_cdc_scan fails with 22903 while the capture job runs. */
  SCAN_REFUSED_WHILE_JOB_RUNS,

  /** A change table does not inherit the masks of its source. */
  CHANGE_TABLE_UNMASKED,

  /** In a change table an identity column is int, or bigint if it was that or a decimal. */
  IDENTITY_AS_INT_OR_BIGINT,

  /** An ALTER TABLE that only adds or drops constraints gets a row in the DDL history. */
  CONSTRAINTS_IN_DDL_HISTORY,

  /** The engine edition is 5. */
  AZURE_SQL_DATABASE,

  /** There is a database rdsadmin, and only msdb.dbo.rds_cdc_enable_db enables CDC. */
  AMAZON_RDS,

  /** There is a database gcloud_cloudsqladmin, and only its wrapper in msdb enables CDC. */
  CLOUD_SQL
}
