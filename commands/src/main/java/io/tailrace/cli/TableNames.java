package io.tailrace.cli;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import java.util.List;
import java.util.regex.Pattern;

/** Reads an option's lists of tables, in which a comma inside brackets belongs to the name. */
final class TableNames {
  private static final Pattern LISTED_NAME = Pattern.compile("(?:\\[(?:[^\\]]|]])*+]|[^,])++");

  private TableNames() {}

  /** An empty list is refused: it is what an unset shell variable leaves, and must not mean all. */
  static List<String> of(String option, List<String> lists) {
    List<String> names = split(lists);
    if (names.isEmpty() && !lists.isEmpty()) {
      throw new TailraceException(
          ErrorCode.INVALID_USAGE,
          option + " names no table.",
          "Write " + option + "=SCHEMA.TABLE, with commas between several.");
    }
    return names;
  }

  static List<String> split(List<String> lists) {
    return lists.stream()
        .flatMap(list -> LISTED_NAME.matcher(list).results())
        .map(name -> name.group().strip())
        .filter(name -> !name.isEmpty())
        .toList();
  }
}
