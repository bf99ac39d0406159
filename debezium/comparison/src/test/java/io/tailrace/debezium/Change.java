package io.tailrace.debezium;

import java.util.Locale;
import java.util.Map;

/**
 * A snapshot row or a change row, in a form that both readers' output can take.
 *
 * @param operation 0 for a snapshot row, else as in a change table
 * @param place the commit LSN and the sequence value in hex, or nothing for a snapshot row
 */
record Change(String table, int operation, String place, Map<String, String> values) {
  static String placeOf(String commitLsn, String sequence) {
    return (commitLsn + " " + sequence).replace("0x", "").replace(":", "").toUpperCase(Locale.ROOT);
  }
}
