package io.tailrace.simulator.value;

import java.nio.charset.Charset;
import java.text.Normalizer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** How a collation orders text. */
sealed interface TextOrder {
  int compare(String left, String right);

  /** A string that is the same for exactly the texts that compare as equal. */
  String key(String text);

  /** Where one character sorts, as a range in a LIKE pattern needs it. */
  long weight(char character);

  static char withoutAccent(char character) {
    if (character < 0xC0 || (character >= 0x500 && (character < 0x1E00 || character > 0x1FFF))) {
      return character;
    }
    return Normalizer.normalize(String.valueOf(character), Normalizer.Form.NFD).charAt(0);
  }

  /** By the bytes of a code page or, with none, by UTF-16 units. */
  record Binary(@Nullable Charset charset) implements TextOrder {
    @Override
    public int compare(String left, String right) {
      for (int i = 0; i < Math.max(left.length(), right.length()); i++) {
        int a = i < left.length() ? left.codePointAt(i) : ' ';
        int b = i < right.length() ? right.codePointAt(i) : ' ';
        if (a != b) {
          if (a < 0x80 || b < 0x80) {
            return a - b;
          }
          String first = Character.toString(a);
          String second = Character.toString(b);
          return charset == null
              ? first.compareTo(second)
              : Arrays.compareUnsigned(first.getBytes(charset), second.getBytes(charset));
        }
      }
      return 0;
    }

    @Override
    public String key(String text) {
      return Values.trimEnd(text);
    }

    @Override
    public long weight(char character) {
      return character;
    }
  }

  /**
   * Symbols, then digits, then letters; accents break a tie, and then case. In a word sort, which
   * all but the varchar of SQL collations use, hyphens and apostrophes only break a last tie.
   */
  record Dictionary(boolean caseSensitive, boolean accentSensitive, boolean wordSort)
      implements TextOrder {
    private static final String SYMBOLS = " '-!\"#$%&()*,./:;?@[\\]^_`{|}~+<=>";
    private static final int[] PRIMARY = new int[0x2000];

    static {
      for (char character = 0; character < PRIMARY.length; character++) {
        char base = Character.toLowerCase(withoutAccent(character));
        int symbol = SYMBOLS.indexOf(base);
        if (symbol >= 0) {
          PRIMARY[character] = 0x20 + symbol;
        } else if (Character.isLetterOrDigit(base)) {
          PRIMARY[character] = 0x10000 + base;
        } else {
          PRIMARY[character] = base < 0x20 ? base : 0x100 + base;
        }
      }
    }

    private static int primary(char character) {
      if (character < PRIMARY.length) {
        return PRIMARY[character];
      }
      return character < 0x3000 ? 0x100 + character : 0x10000 + character;
    }

    private boolean skipped(char character) {
      return wordSort && (character == '-' || character == '\'');
    }

    /** A word sort reads "ß" as "ss". */
    private String prepared(String text) {
      String trimmed = Values.trimEnd(text);
      return wordSort && trimmed.indexOf('ß') >= 0 ? trimmed.replace("ß", "ss") : trimmed;
    }

    @Override
    public int compare(String leftText, String rightText) {
      String left = prepared(leftText);
      String right = prepared(rightText);
      int accentOrder = 0;
      int caseOrder = 0;
      int hyphenOrder = 0;
      int i = 0;
      int j = 0;
      while (i < left.length() || j < right.length()) {
        char a = i < left.length() ? left.charAt(i) : ' ';
        char b = j < right.length() ? right.charAt(j) : ' ';
        if (i == left.length() || j == right.length() || a != b) {
          if (skipped(a) || skipped(b)) {
            if (hyphenOrder == 0) {
              hyphenOrder = (skipped(a) ? a : 0) - (skipped(b) ? b : 0);
            }
            i += skipped(a) ? 1 : 0;
            j += skipped(b) ? 1 : 0;
            continue;
          }
          if (i == left.length() || j == right.length()) {
            return i == left.length() ? -1 : 1;
          }
          if (primary(a) != primary(b)) {
            return primary(a) - primary(b);
          }
          if (accentSensitive && accentOrder == 0) {
            accentOrder = Character.toLowerCase(a) - Character.toLowerCase(b);
          }
          if (caseSensitive && caseOrder == 0) {
            caseOrder = caseWeight(a) - caseWeight(b);
          }
        }
        i++;
        j++;
      }
      return accentOrder != 0 ? accentOrder : caseOrder != 0 ? caseOrder : hyphenOrder;
    }

    /** A word sort puts the small letter first; the SQL collations put the capital first. */
    private int caseWeight(char character) {
      return (Character.toLowerCase(character) != character) == wordSort ? 1 : 0;
    }

    @Override
    public String key(String text) {
      char[] key = prepared(text).toCharArray();
      for (int i = 0; i < key.length; i++) {
        char folded = Character.toLowerCase(accentSensitive ? key[i] : withoutAccent(key[i]));
        if (!caseSensitive) {
          key[i] = folded;
        } else if (!accentSensitive) {
          key[i] = withoutAccent(key[i]);
        }
      }
      return new String(key);
    }

    @Override
    public long weight(char character) {
      return ((long) primary(character) << 20)
          | (accentSensitive ? Character.toLowerCase(character) << 1 : 0)
          | (caseSensitive ? caseWeight(character) : 0);
    }
  }
}
