package io.tailrace.sqlserver.direct;

import io.tailrace.core.spi.Origin;
import java.util.Objects;

/**
 * Where a table's tracking stood when it was loaded. A truncation records no deletes, and neither
 * does a time with tracking off. Both set the begin version to the database's present one.
 *
 * @param hadOldRow whether the table then had a row from before its begin version. It is asked only
 *     while that version is still the present one, when setting it again would show nothing
 */
record TrackingStart(long begin, boolean hadOldRow) {
  static TrackingStart of(Origin origin) {
    String state = Objects.requireNonNull(origin.state());
    return new TrackingStart(Long.parseLong(state.replace("+", "")), state.endsWith("+"));
  }

  String state() {
    return begin + (hadOldRow ? "+" : "");
  }

  /** Whether a truncation would have left the begin version as it was. */
  boolean isBlindAt(long position) {
    return position == begin;
  }
}
