package io.tailrace.sqlserver;

import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.schema.SourceType;
import java.io.Serializable;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Optional;
import java.util.Set;

/**
 * The values of a cursor column that one read takes. A value travels as text that converts back to
 * exactly itself, in the column's own type.
 *
 * @param from the least; empty text for all
 * @param to where the next read will start from
 * @param appends whether the rows go into a log, which must not get one twice
 */
public record CursorWindow(SourceColumn column, String from, String to, boolean appends)
    implements Serializable {
  private static final Set<String> TIMES =
      Set.of("date", "smalldatetime", "datetime", "datetime2", "datetimeoffset");
  private static final Set<String> OTHERS =
      Set.of(
          "timestamp",
          "tinyint",
          "smallint",
          "int",
          "bigint",
          "decimal",
          "numeric",
          "binary",
          "char",
          "varchar",
          "nchar",
          "nvarchar");

  /** The earliest that every type of time holds. */
  private static final LocalDateTime EARLIEST = LocalDateTime.of(1900, 1, 1, 0, 0);

  private static final DateTimeFormatter SECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");

  public static boolean suits(SourceType type) {
    return !type.isLarge() && (TIMES.contains(type.name()) || OTHERS.contains(type.name()));
  }

  /**
   * Where a read starts that follows one which ended at this value. A late commit can have an
   * earlier time.
   */
  public static String lookingBack(SourceType type, String value, Duration lookback) {
    if (value.isEmpty() || !TIMES.contains(type.name())) {
      return value;
    }
    boolean date = type.name().equals("date");
    int length = date ? "2000-01-01".length() : "2000-01-01 00:00:00".length();
    LocalDateTime earlier =
        LocalDateTime.parse(date ? value + " 00:00:00" : value.substring(0, length), SECONDS)
            .minus(lookback);
    return earlier.isBefore(EARLIEST)
        ? ""
        : SECONDS.format(earlier).substring(0, length) + value.substring(length);
  }

  /** Only a rowversion tells which of its values belong to open transactions. */
  public boolean isRowVersion() {
    return column.type().name().equals("timestamp");
  }

  boolean isTime() {
    return TIMES.contains(column.type().name());
  }

  /** Whether its rows cannot be among those of an earlier read. */
  boolean hasOnlyNewRows() {
    return appends && isRowVersion();
  }

  String condition() {
    String lower =
        from.isEmpty()
            ? "1 = 1"
            : "%s >= %s".formatted(ChunkKey.name(column), ChunkKey.fromText(column, from));
    return upperBound().map(upper -> lower + " AND " + upper).orElse(lower);
  }

  Optional<String> upperBound() {
    return Optional.of(to)
        .filter(end -> hasOnlyNewRows() && !end.isEmpty())
        .map(end -> "%s < %s".formatted(ChunkKey.name(column), ChunkKey.fromText(column, end)));
  }
}
