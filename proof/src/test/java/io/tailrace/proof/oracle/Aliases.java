package io.tailrace.proof.oracle;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** The names that tables and columns have on the server now. The model keeps their first ones. */
public final class Aliases {
  private static final Pattern WORD = Pattern.compile("\\w+");
  private static final String MARK = "_as_";

  private final Map<String, String> present = new ConcurrentHashMap<>();
  private int count;

  public static String firstName(String name) {
    int mark = name.indexOf(MARK);
    return mark < 0 ? name : name.substring(0, mark);
  }

  public String newName(String firstName) {
    return firstName + MARK + ++count;
  }

  public void renamed(String newName) {
    present.put(firstName(newName), newName);
  }

  /** A statement of the model's, in the server's names. */
  public String spell(String sql) {
    return present.isEmpty()
        ? sql
        : WORD.matcher(sql).replaceAll(word -> present.getOrDefault(word.group(), word.group()));
  }
}
