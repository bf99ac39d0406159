package io.tailrace.simulator.capture;

import io.tailrace.simulator.storage.Column;
import org.jspecify.annotations.Nullable;

/** What statements leave in the log for the scan, beside row changes. */
final class Notes {
  private Notes() {}

  /** An enable, whose commit gets an entry in lsn_time_mapping. */
  record Enabled() {}

  /** An ALTER TABLE on a tracked table, with the column whose type it changed. */
  record Altered(int sourceId, String command, @Nullable Column retyped) {}
}
