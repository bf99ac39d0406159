package io.tailrace.cli.output;

import io.tailrace.core.error.TailraceException;
import io.tailrace.core.time.Durations;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;

/** How results spell numbers, times, tables and errors. */
final class Texts {
  static final String UNKNOWN = "-";

  private Texts() {}

  static String name(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  static String number(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  static String count(long count, String noun) {
    return number(count) + " " + noun + (count == 1 ? "" : "s");
  }

  static String time(Instant time) {
    return time.truncatedTo(ChronoUnit.SECONDS).toString();
  }

  /** To the millisecond under ten seconds, to the second under an hour, and else to the minute. */
  static String duration(Duration duration) {
    long seconds = duration.abs().toSeconds();
    ChronoUnit unit =
        seconds < 10 ? ChronoUnit.MILLIS : seconds < 3600 ? ChronoUnit.SECONDS : ChronoUnit.MINUTES;
    return (duration.isNegative() ? "-" : "") + Durations.format(duration.abs().truncatedTo(unit));
  }

  static String table(List<String> header, List<List<String>> rows, IntPredicate alignsRight) {
    TextTable table = new TextTable(header, rows, alignsRight);
    return table.heading() + rows.stream().map(table::line).collect(Collectors.joining());
  }

  /** A line of a result that holds names or messages from the source. */
  static String line(String text) {
    return Terminal.printable(text) + "\n";
  }

  static String error(String subject, TailraceException error) {
    return line("%s [%s]: %s".formatted(subject, error.code(), error.problem()))
        + line("  " + error.nextStep());
  }
}
