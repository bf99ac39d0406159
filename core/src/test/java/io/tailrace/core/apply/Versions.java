package io.tailrace.core.apply;

import io.tailrace.core.log.Lsn;
import java.util.List;

/** Spells the rows of a type 2 table by their commit numbers, as "1 a 10..12" or "1 b 12..". */
final class Versions {
  private Versions() {}

  static List<String> of(MergedTable table) {
    return table.rows().stream()
        .map(
            row ->
                "%s %s %s..%s"
                    .formatted(row.get(0), row.get(1), number(row.get(4)), number(row.get(5))))
        .toList();
  }

  private static String number(Object lsn) {
    return lsn == null ? "" : Short.toString(Lsn.parse((String) lsn).low());
  }
}
