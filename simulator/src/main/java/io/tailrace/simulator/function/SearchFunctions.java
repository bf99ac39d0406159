package io.tailrace.simulator.function;

import static io.tailrace.simulator.function.Call.TEXT;

import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.Like;
import io.tailrace.simulator.value.Numbers;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import java.util.List;
import java.util.stream.IntStream;

/** Functions that look for text in text, by its collation. */
final class SearchFunctions {
  private SearchFunctions() {}

  static void register(Registry registry) {
    registry.add("CHARINDEX", 2, 3, SearchFunctions::characterIndex);
    registry.add("PATINDEX", 2, SearchFunctions::patternIndex);
    registry.add("REPLACE", 3, SearchFunctions::replace);
    registry.add("TRANSLATE", 3, SearchFunctions::translate);
  }

  private static SqlType positionType(Call call) {
    return call.type(1).isMax() ? SqlType.BIGINT : SqlType.INT;
  }

  private static Scalar characterIndex(Call call) {
    Collation collation = call.commonTextType().collation();
    SqlType result = positionType(call);
    return call.strict(
        result,
        List.of(TEXT, TEXT, SqlType.INT),
        in -> {
          int start = in.count() > 2 ? Math.max(1, in.integer(2)) - 1 : 0;
          return Numbers.integer(indexOf(in.text(1), in.text(0), start, collation) + 1L, result);
        });
  }

  private static Scalar patternIndex(Call call) {
    SqlType text = call.commonTextType();
    SqlType result = positionType(call);
    return call.strict(
        result,
        List.of(TEXT),
        in -> {
          String pattern = in.text(0).replaceFirst("^%+", "");
          Like like = Like.compile(pattern.isEmpty() ? in.text(0) : pattern, null, text);
          int lastStart = in.text(0).startsWith("%") ? in.text(1).length() : 0;
          return Numbers.integer(
              IntStream.rangeClosed(0, lastStart)
                      .filter(start -> like.matches(in.text(1).substring(start)))
                      .findFirst()
                      .orElse(-1)
                  + 1L,
              result);
        });
  }

  private static Scalar replace(Call call) {
    SqlType result = Call.resized(call.commonTextType(), Integer.MAX_VALUE);
    return call.strictText(
        result,
        List.of(TEXT),
        in -> {
          StringBuilder replaced = new StringBuilder();
          int copied = 0;
          for (int at = indexOf(in.text(0), in.text(1), 0, result.collation());
              at >= 0;
              at = indexOf(in.text(0), in.text(1), copied, result.collation())) {
            replaced.append(in.text(0), copied, at).append(in.text(2));
            copied = at + in.text(1).length();
          }
          return replaced.append(in.text(0).substring(copied)).toString();
        });
  }

  private static Scalar translate(Call call) {
    SqlType result = Call.resized(call.commonTextType(), Integer.MAX_VALUE);
    return call.strictText(
        result,
        List.of(TEXT),
        in -> {
          if (in.text(1).length() != in.text(2).length()) {
            throw new SqlError(
                9828,
                "The second and third arguments of the TRANSLATE built-in function must contain an equal number of characters.");
          }
          char[] characters = in.text(0).toCharArray();
          for (int i = 0; i < characters.length; i++) {
            int at = indexOf(in.text(1), String.valueOf(characters[i]), 0, result.collation());
            characters[i] = at < 0 ? characters[i] : in.text(2).charAt(at);
          }
          return new String(characters);
        });
  }

  /** Empty text is never found. */
  private static int indexOf(String text, String wanted, int start, Collation collation) {
    for (int at = start; !wanted.isEmpty() && at <= text.length() - wanted.length(); at++) {
      int matched = 0;
      while (matched < wanted.length()
          && collation.sameCharacter(text.charAt(at + matched), wanted.charAt(matched))) {
        matched++;
      }
      if (matched == wanted.length()) {
        return at;
      }
    }
    return -1;
  }
}
