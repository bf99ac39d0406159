package io.tailrace.simulator.value;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** PARSE: reads numbers, dates and times as people write them in the United States. */
public final class CultureText {
  private static final Set<String> CULTURES = Set.of("", "en", "en-us");
  private static final SqlType TEXT = SqlType.nvarchar(SqlType.MAX);
  private static final Pattern WEEKDAY =
      Pattern.compile("(?i)^(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?,?\\s+");
  private static final Pattern ZERO_FRACTION = Pattern.compile("(?<=\\d)\\.0*$");

  private CultureText() {}

  public static Converter parser(SqlType from, SqlType to, String culture) {
    if (!from.kind().isText()) {
      throw new SqlError(
          8116,
          "Argument data type %s is invalid for argument 1 of parse function."
              .formatted(from.kind().sqlName()));
    }
    TypeKind kind = to.kind();
    if (kind == TypeKind.BIT || !(kind.isNumber() || kind.isTemporal())) {
      throw new SqlError(
          10761, 15, 2, "Invalid data type %s in function PARSE.".formatted(kind.sqlName()));
    }
    if (!CULTURES.contains(culture.toLowerCase(Locale.ROOT))) {
      throw SqlError.notImplemented("PARSE in the culture " + culture);
    }
    // By way of the widest type, because datetime itself takes no offset and only three digits.
    SqlType wide = kind.isTemporal() ? SqlType.datetimeoffset(7) : to;
    Converter read = Conversions.explicit(TEXT, wide);
    Converter narrow = Conversions.explicit(wide, to);
    return value -> {
      if (value == null) {
        return null;
      }
      String plain = plain(((String) value).strip(), kind);
      try {
        if (plain.chars().anyMatch(Character::isDigit)) {
          return narrow.convert(read.convert(plain));
        }
      } catch (SqlError unreadable) {
        // PARSE has one error for every cause.
      }
      throw new SqlError(
          9819,
          "Error converting string value '%s' into data type %s using culture '%s'."
              .formatted(value, kind.sqlName(), culture));
    };
  }

  private static String plain(String text, TypeKind kind) {
    if (kind.isTemporal()) {
      return WEEKDAY.matcher(text).replaceFirst("");
    }
    String digits = text.replace(",", "");
    return kind.isInteger() ? ZERO_FRACTION.matcher(digits).replaceFirst("") : digits;
  }
}
