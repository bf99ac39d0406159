package io.tailrace.simulator.value;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Chooses the converter between two types, or refuses the pair as SQL Server does. */
public final class Conversions {
  /** The style of a CAST, or of a CONVERT that names none. */
  public static final int NO_STYLE = -1;

  private enum Rule {
    IMPLICIT,
    EXPLICIT,
    NEVER
  }

  private Conversions() {}

  /** As for an operand or a variable. Text and binary that are too long are cut in silence. */
  public static Converter implicit(SqlType from, SqlType to) {
    requireImplicit(from, to);
    return converter(from, to, NO_STYLE);
  }

  public static Converter explicit(SqlType from, SqlType to) {
    return explicit(from, to, NO_STYLE);
  }

  public static Converter explicit(SqlType from, SqlType to, int style) {
    if (rule(from, to) == Rule.NEVER) {
      throw new SqlError(
          529,
          "Explicit conversion from data type %s to %s is not allowed."
              .formatted(name(from), name(to)));
    }
    return converter(from, to, style);
  }

  /**
   * As for INSERT and UPDATE. Cutting off more than padding throws the given error, which gets the
   * part that fits.
   */
  public static Converter forColumn(
      SqlType from, SqlType to, Function<String, SqlError> onTruncation) {
    Converter converter = implicit(from, to);
    boolean text = from.kind().isText() && to.kind().isText();
    boolean binary = from.kind().isBinary() && to.kind().isBinary();
    if (to.length() == SqlType.MAX || !(text || binary)) {
      return converter;
    }
    return value -> {
      Object stored = converter.convert(value);
      if (value instanceof String whole
          && stored instanceof String cut
          && whole.length() > cut.length()
          && Values.trimEnd(whole).length() > cut.length()) {
        throw onTruncation.apply(cut);
      }
      if (value instanceof byte[] whole
          && whole.length > to.length()
          && Values.comparator(to).compare(whole, stored) != 0) {
        throw onTruncation.apply("");
      }
      return stored;
    };
  }

  private static void requireImplicit(SqlType from, SqlType to) {
    switch (rule(from, to)) {
      case NEVER ->
          throw new SqlError(
              206,
              16,
              2,
              "Operand type clash: %s is incompatible with %s".formatted(name(from), name(to)));
      case EXPLICIT ->
          throw new SqlError(
              257,
              16,
              3,
              "Implicit conversion from data type %s to %s is not allowed. Use the CONVERT function to run this query."
                  .formatted(name(from), name(to)));
      case IMPLICIT -> {}
    }
  }

  private static String name(SqlType type) {
    return type.isMax() ? type.toString() : type.kind().sqlName();
  }

  private static Rule rule(SqlType fromType, SqlType toType) {
    TypeKind from = fromType.kind();
    TypeKind to = toType.kind();
    if (from == to || from == TypeKind.NULL || to == TypeKind.NULL) {
      return Rule.IMPLICIT;
    } else if (to == TypeKind.SQL_VARIANT) {
      return implicitIf(
          fromType.length() != SqlType.MAX && from != TypeKind.ROWVERSION && !from.isClr());
    } else if (from == TypeKind.SQL_VARIANT) {
      return to.isLegacyLarge() || to.isClr() || to == TypeKind.XML || to == TypeKind.ROWVERSION
          ? Rule.NEVER
          : Rule.EXPLICIT;
    } else if (from == TypeKind.IMAGE) {
      return implicitIf(to.isBinary());
    } else if (from.isLegacyLarge()) {
      return implicitIf(to.isText() || to == TypeKind.XML);
    } else if (to == TypeKind.IMAGE) {
      return implicitIf(from.isBinary() || (from.isText() && !from.isUnicode()));
    } else if (to.isLegacyLarge()) {
      return implicitIf(from.isText());
    } else if (from.isText()) {
      return to.isBinary() ? Rule.EXPLICIT : Rule.IMPLICIT;
    } else if (from.isBinary()) {
      return to.isTemporal() && !to.isLegacyDateTime()
          ? Rule.EXPLICIT
          : implicitIf(!to.isApproximate());
    } else if (from == TypeKind.XML || from.isClr()) {
      return to.isText() || to.isBinary() ? Rule.EXPLICIT : Rule.NEVER;
    } else if (from.isTemporal()) {
      if (to.isBinary() || (to.isNumber() && from.isLegacyDateTime())) {
        return Rule.EXPLICIT;
      }
      boolean dayAndTime =
          (from == TypeKind.DATE && to == TypeKind.TIME)
              || (from == TypeKind.TIME && to == TypeKind.DATE);
      return implicitIf(to.isText() || (to.isTemporal() && !dayAndTime));
    }
    return implicitIf(
        to.isText()
            || to.isBinary()
            || (from.isNumber() && (to.isNumber() || to.isLegacyDateTime())));
  }

  private static Rule implicitIf(boolean allowed) {
    return allowed ? Rule.IMPLICIT : Rule.NEVER;
  }

  private static Converter converter(SqlType from, SqlType to, int style) {
    if (keepsEveryValue(from, to)) {
      return Converter.IDENTITY;
    }
    Function<Object, @Nullable Object> step = step(from, to, style);
    return value -> value == null ? null : step.apply(value);
  }

  private static boolean keepsEveryValue(SqlType from, SqlType to) {
    TypeKind source = from.kind();
    TypeKind target = to.kind();
    if (from.equals(to) || source == TypeKind.NULL) {
      return true;
    } else if (source.isInteger() && target == TypeKind.INT) {
      return source != TypeKind.BIGINT;
    } else if (source.isText() && target.isText()) {
      boolean sameCharacters =
          target.isUnicode()
              || (!source.isUnicode() && from.collation().codePage() == to.collation().codePage());
      return sameCharacters && !target.isPadded() && to.length() == SqlType.MAX;
    }
    return source.isBinary() && target.isBinary() && to.length() == SqlType.MAX;
  }

  private static Function<Object, @Nullable Object> step(SqlType from, SqlType to, int style) {
    TypeKind source = from.kind();
    TypeKind target = to.kind();
    if (target == TypeKind.SQL_VARIANT) {
      return value -> new Variant(from, value);
    } else if (source == TypeKind.SQL_VARIANT) {
      return value -> {
        Variant variant = (Variant) value;
        // A variant prints every date and time in the old style unless told otherwise.
        int used = style == NO_STYLE && variant.type().kind().isLegacyDateTime() ? 0 : style;
        return explicit(variant.type(), to, used).convert(variant.value());
      };
    } else if (target.isText()) {
      return value -> TextConversions.toText(value, from, to, style);
    } else if (target.isBinary()) {
      return value -> BinaryConversions.toBinary(value, from, to, style);
    } else if (source.isBinary()) {
      return value -> BinaryConversions.fromBinary((byte[]) value, to);
    } else if (source.isText()) {
      return value -> TextConversions.fromText((String) value, from, to, style);
    } else if (target.isTemporal()) {
      return source.isNumber()
          ? value -> Temporals.fit(Temporals.ofDays(Numbers.decimal(value)), to)
          : value -> Temporals.convert(value, to);
    } else if (source.isTemporal()) {
      // A datetime rounds to the nearest day, as money does and decimal does not.
      return value -> {
        BigDecimal days = Temporals.days((LocalDateTime) value);
        return Numbers.convert(
            target.isInteger() ? days.setScale(0, RoundingMode.HALF_UP) : days, from, to);
      };
    }
    return target.isNumber() ? value -> Numbers.convert(value, from, to) : value -> value;
  }
}
