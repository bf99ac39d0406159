package io.tailrace.simulator.value;

import java.nio.charset.Charset;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A code page and the rules by which text compares. Trailing spaces never count. */
public final class Collation {
  private record Language(int localeId, int codePage) {}

  private static final Map<String, Language> LANGUAGES =
      Map.ofEntries(
          Map.entry("latin1_general", new Language(0x409, 1252)),
          Map.entry("french", new Language(0x40C, 1252)),
          Map.entry("modern_spanish", new Language(0xC0A, 1252)),
          Map.entry("finnish_swedish", new Language(0x40B, 1252)),
          Map.entry("danish_norwegian", new Language(0x406, 1252)),
          Map.entry("polish", new Language(0x415, 1250)),
          Map.entry("czech", new Language(0x405, 1250)),
          Map.entry("hungarian", new Language(0x40E, 1250)),
          Map.entry("cyrillic_general", new Language(0x419, 1251)),
          Map.entry("ukrainian", new Language(0x422, 1251)),
          Map.entry("greek", new Language(0x408, 1253)),
          Map.entry("turkish", new Language(0x41F, 1254)),
          Map.entry("hebrew", new Language(0x40D, 1255)),
          Map.entry("arabic", new Language(0x401, 1256)),
          Map.entry("thai", new Language(0x41E, 874)),
          Map.entry("japanese", new Language(0x411, 932)),
          Map.entry("chinese_prc", new Language(0x804, 936)),
          Map.entry("korean_wansung", new Language(0x412, 949)),
          Map.entry("chinese_taiwan_stroke", new Language(0x404, 950)));

  /** The older SQL collations, which the wire names by a sort id. */
  private static final Map<String, Integer> SORT_IDS =
      Map.of(
          "sql_latin1_general_cp1_cs_as", 51,
          "sql_latin1_general_cp1_ci_as", 52,
          "sql_latin1_general_cp1_ci_ai", 54,
          "sql_latin1_general_cp1250_cs_as", 81,
          "sql_latin1_general_cp1250_ci_as", 82,
          "sql_latin1_general_cp1251_cs_as", 105,
          "sql_latin1_general_cp1251_ci_as", 106);

  private static final Pattern NAME =
      Pattern.compile(
          "(?:sql_)?(?<language>[a-z1_]+?)(?:_cp(?<page>\\d+))?(?:_(?<version>90|100|140))?"
              + "_(?<rules>bin2?|c[is]_a[is](?:_ks)?(?:_ws)?(?:_sc)?)(?<utf8>_utf8)?");
  private static final Map<String, Collation> KNOWN = new ConcurrentHashMap<>();
  private static final int UTF8 = 65001;

  public static final Collation DEFAULT = named("SQL_Latin1_General_CP1_CI_AS");

  private final String name;
  private final String rules;
  private final int localeId;
  private final int codePage;
  private final int version;
  private final int sortId;
  private final Charset charset;
  private final TextOrder unicodeOrder;
  private final TextOrder narrowOrder;

  private Collation(String lowerName) {
    Matcher parts = NAME.matcher(lowerName);
    Language language = parts.matches() ? LANGUAGES.get(parts.group("language")) : null;
    sortId = SORT_IDS.getOrDefault(lowerName, 0);
    name = spelled(lowerName);
    if (language == null
        || (sortId == 0 && (lowerName.startsWith("sql_") || parts.group("page") != null))) {
      throw new SqlError(448, "Invalid collation '" + name + "'.");
    }
    rules = parts.group("rules");
    localeId = language.localeId();
    String page = parts.group("page");
    codePage =
        parts.group("utf8") != null
            ? UTF8
            : page == null || page.equals("1") ? language.codePage() : Integer.parseInt(page);
    version =
        List.of("", "90", "100", "140")
            .indexOf(Objects.requireNonNullElse(parts.group("version"), ""));
    charset =
        codePage == UTF8
            ? StandardCharsets.UTF_8
            : Charset.forName((codePage < 1000 ? "MS" : "windows-") + codePage);
    unicodeOrder =
        isBinary()
            ? new TextOrder.Binary(null)
            : new TextOrder.Dictionary(isCaseSensitive(), isAccentSensitive(), true);
    if (isBinary()) {
      narrowOrder = new TextOrder.Binary(charset);
    } else {
      narrowOrder =
          sortId == 0
              ? unicodeOrder
              : new TextOrder.Dictionary(isCaseSensitive(), isAccentSensitive(), false);
    }
  }

  /** The collation of this name in any case, or error 448. There is one instance of each. */
  public static Collation named(String name) {
    return KNOWN.computeIfAbsent(name.toLowerCase(Locale.ROOT), Collation::new);
  }

  private static String spelled(String lowerName) {
    StringJoiner words = new StringJoiner("_");
    for (String word : lowerName.split("_", -1)) {
      boolean capitals = word.length() <= 3 || word.matches("bin2|utf8|cp\\d+");
      words.add(
          capitals
              ? word.toUpperCase(Locale.ROOT)
              : Character.toUpperCase(word.charAt(0)) + word.substring(1));
    }
    return words.toString();
  }

  public String name() {
    return name;
  }

  public int codePage() {
    return codePage;
  }

  public int localeId() {
    return localeId;
  }

  /** The version as COLLATIONPROPERTY gives it: 2 for the 100 collations. */
  public int version() {
    return version;
  }

  /** The id of a SQL collation, or 0 for a Windows collation. */
  public int sortId() {
    return sortId;
  }

  public Charset charset() {
    return charset;
  }

  public boolean isBinary() {
    return rules.startsWith("bin");
  }

  public boolean isCaseSensitive() {
    return !rules.startsWith("ci");
  }

  public boolean isAccentSensitive() {
    return !rules.contains("_ai");
  }

  /** Whether string functions count a surrogate pair as one character. */
  public boolean knowsSupplementary() {
    return rules.endsWith("_sc") || version == 3;
  }

  /** The locale, flags and version, as the first four bytes of the collation in TDS. */
  public int packed() {
    int flags;
    if (isBinary()) {
      flags = rules.equals("bin") ? 0x10 : 0x20;
    } else {
      flags =
          (isCaseSensitive() ? 0 : 1)
              | (isAccentSensitive() ? 0 : 2)
              | (rules.contains("_ks") ? 0 : 4)
              | (rules.contains("_ws") ? 0 : 8);
    }
    return localeId | ((flags | (codePage == UTF8 ? 0x40 : 0)) << 20) | (version << 28);
  }

  /** The collation that a client names in TDS. Clients only echo one that the server has sent. */
  public static Collation unpack(int packed, int sortId) {
    return KNOWN.values().stream()
        .filter(known -> known.packed() == packed && known.sortId == sortId)
        .findFirst()
        .orElse(DEFAULT);
  }

  /** Compares Unicode text, such as the names of objects. */
  public int compare(String left, String right) {
    return unicodeOrder.compare(left, right);
  }

  public boolean equal(String left, String right) {
    return compare(left, right) == 0;
  }

  /** A string that is the same for exactly the texts that are {@link #equal}. */
  public String key(String text) {
    return unicodeOrder.key(text);
  }

  /** Whether two characters match in a search. */
  public boolean sameCharacter(char left, char right) {
    return left == right || unicodeOrder.weight(left) == unicodeOrder.weight(right);
  }

  TextOrder order(boolean unicode) {
    return unicode ? unicodeOrder : narrowOrder;
  }

  /** The text as varchar holds it. What the code page lacks loses its accent or becomes "?". */
  public String narrow(String text) {
    if (isAscii(text)) {
      return text;
    }
    if (codePage == UTF8) {
      return new String(text.getBytes(charset), charset);
    }
    CharsetEncoder encoder = charset.newEncoder();
    char[] characters = text.toCharArray();
    for (int i = 0; i < characters.length; i++) {
      if (!encoder.canEncode(characters[i])) {
        char base = TextOrder.withoutAccent(characters[i]);
        characters[i] = encoder.canEncode(base) ? base : '?';
      }
    }
    return new String(characters);
  }

  /** The text in the code page. */
  public byte[] encode(String text) {
    // The JDK copies ASCII in bulk, but maps a Windows code page character by character.
    return text.getBytes(isAscii(text) ? StandardCharsets.ISO_8859_1 : charset);
  }

  /** The bytes that the text takes as varchar. */
  public int byteLength(String text) {
    return isMultibyte() && !isAscii(text) ? text.getBytes(charset).length : text.length();
  }

  boolean isMultibyte() {
    return codePage == UTF8 || (codePage >= 932 && codePage <= 950);
  }

  private static boolean isAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) >= 0x80) {
        return false;
      }
    }
    return true;
  }

  @Override
  public String toString() {
    return name;
  }
}
