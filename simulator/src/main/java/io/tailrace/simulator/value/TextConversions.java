package io.tailrace.simulator.value;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.HexFormat;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Converts any value to text, and text to any type but binary. */
final class TextConversions {
  private static final Pattern GUID =
      Pattern.compile("\\{?(\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12})");

  private TextConversions() {}

  static String toText(Object value, SqlType from, SqlType to, int style) {
    TypeKind source = from.kind();
    if (source.isText()) {
      return fit((String) value, to);
    } else if (source.isBinary()) {
      return fit(decode((byte[]) value, to, style), to);
    } else if (source.isTemporal()) {
      return fit(TemporalFormat.format(value, from, style), to);
    }
    String text =
        switch (source) {
          case UNIQUEIDENTIFIER -> value.toString().toUpperCase(Locale.ROOT);
          case XML -> (String) value;
          case HIERARCHYID -> HierarchyId.read((byte[]) value).toString();
          case GEOMETRY, GEOGRAPHY ->
              ShapeText.format(Spatial.read((byte[]) value, source).shape());
          default -> Numbers.format(value, from, style);
        };
    return fit(
        to.length() == SqlType.MAX || text.length() <= to.length() ? text : tooLong(from, to), to);
  }

  /** A small integer that does not fit becomes a star; everything else is an error. */
  private static String tooLong(SqlType from, SqlType to) {
    TypeKind source = from.kind();
    if (source == TypeKind.XML || source.isClr()) {
      throw new SqlError(
          6354,
          16,
          10,
          "Target string size is too small to represent the "
              + (source.isClr() ? "CLR type" : "XML")
              + " instance");
    } else if (to.kind().isUnicode() || source == TypeKind.BIGINT) {
      throw Numbers.overflow("expression", to);
    } else if (source.isInteger()) {
      return "*";
    } else if (source == TypeKind.UNIQUEIDENTIFIER) {
      throw new SqlError(
          8170, 16, 2, "Insufficient result space to convert uniqueidentifier value to char.");
    } else if (source.isMoney()) {
      throw new SqlError(
          234, 16, 2, "There is insufficient result space to convert a money value to varchar.");
    }
    throw Numbers.overflow(source.sqlName(), to);
  }

  private static String decode(byte[] bytes, SqlType to, int style) {
    if (style == 1 || style == 2) {
      String hex = (style == 1 ? "0x" : "") + HexFormat.of().withUpperCase().formatHex(bytes);
      return to.length() == SqlType.MAX
          ? hex
          : hex.substring(0, Math.min(hex.length(), to.length() & ~1));
    }
    return to.kind().isUnicode()
        ? Utf16.decode(bytes)
        : new String(bytes, to.collation().charset());
  }

  /** The text in the type's code page, cut or padded to its length. */
  static String fit(String original, SqlType to) {
    String text = to.kind().isUnicode() ? original : to.collation().narrow(original);
    if (to.length() == SqlType.MAX) {
      return text;
    }
    text = text.substring(0, Math.min(text.length(), to.length()));
    int size = text.length();
    if (!to.kind().isUnicode() && to.collation().isMultibyte()) {
      ByteBuffer fitting = ByteBuffer.allocate(to.length());
      CharBuffer characters = CharBuffer.wrap(text);
      to.collation().charset().newEncoder().encode(characters, fitting, false);
      text = text.substring(0, characters.position());
      size = fitting.position();
    }
    return to.kind().isPadded() && size < to.length()
        ? text + " ".repeat(to.length() - size)
        : text;
  }

  static Object fromText(String text, SqlType from, SqlType to, int style) {
    if (to.kind().isNumber()) {
      return Numbers.parse(text, from, to);
    } else if (to.kind().isTemporal()) {
      return TemporalParser.parse(text, from, to, style);
    }
    return switch (to.kind()) {
      case UNIQUEIDENTIFIER -> guid(text);
      case XML -> XmlText.normalize(text, style == 1);
      case HIERARCHYID -> HierarchyId.parse(text).bytes();
      case GEOMETRY, GEOGRAPHY ->
          new Spatial(to.kind(), to.kind() == TypeKind.GEOGRAPHY ? 4326 : 0, ShapeText.parse(text))
              .bytes();
      default -> text;
    };
  }

  /** Whatever follows the 36 characters is ignored. */
  private static UUID guid(String text) {
    Matcher matcher = GUID.matcher(text);
    if (!matcher.lookingAt()) {
      throw new SqlError(
          8169,
          16,
          2,
          "Conversion failed when converting from a character string to uniqueidentifier.");
    }
    return UUID.fromString(matcher.group(1));
  }
}
