package io.tailrace.sqlserver;

import io.tailrace.core.schema.SourceColumn;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows from one key up to, but without, another, in the server's order, where null comes first.
 * Unlike a {@link SnapshotSplit}'s, the key may repeat and be null.
 *
 * @param from values of the key's first columns, as {@link ChunkKey} spells them; empty for the
 *     start
 * @param to likewise; empty for the end
 */
public record KeySpan(List<@Nullable String> from, List<@Nullable String> to)
    implements Serializable {
  public static final KeySpan WHOLE = new KeySpan(List.of(), List.of());

  /** A bound's value from the way that people write it: ISO text for a time, hex for bytes. */
  public static String spell(SourceColumn column, String value) {
    return ChunkKey.spell(column, value);
  }

  /** Conditions that share no row and together are the span, each of which the server can seek. */
  List<String> conditions(List<SourceColumn> key) {
    List<String> conditions = new ArrayList<>();
    for (String lower : sides(key, from, true)) {
      for (String upper : sides(key, to, false)) {
        conditions.add(lower + " AND " + upper);
      }
    }
    return conditions;
  }

  private static List<String> sides(
      List<SourceColumn> key, List<@Nullable String> bound, boolean lower) {
    if (bound.isEmpty()) {
      return List.of("1 = 1");
    }
    List<String> sides = new ArrayList<>();
    String equalPrefix = "";
    for (int i = 0; i < bound.size(); i++) {
      String name = ChunkKey.name(key.get(i));
      String text = bound.get(i);
      boolean last = i == bound.size() - 1;
      if (text == null) {
        sides.add(equalPrefix + (!lower ? "1 = 0" : last ? "1 = 1" : name + " IS NOT NULL"));
        equalPrefix += name + " IS NULL AND ";
        continue;
      }
      String value = ChunkKey.fromText(key.get(i), text);
      sides.add(equalPrefix + name + (!lower ? " < " : last ? " >= " : " > ") + value);
      if (!lower && key.get(i).nullable()) {
        sides.add(equalPrefix + name + " IS NULL");
      }
      equalPrefix += name + " = " + value + " AND ";
    }
    return sides;
  }
}
