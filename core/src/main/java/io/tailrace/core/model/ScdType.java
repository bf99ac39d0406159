package io.tailrace.core.model;

/** What a destination table keeps. */
public enum ScdType {
  /** Exactly the source's rows. */
  SCD_TYPE_1,
  /** One row for each version of a key. */
  SCD_TYPE_2,
  /** Every snapshot row and change row. */
  APPEND_ONLY
}
