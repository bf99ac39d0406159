package io.tailrace.core.schema;

import io.tailrace.core.rows.Vector;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Which texts a key column's collation is sure to take for the same. It may never join two that the
 * server tells apart, since one of their rows would be lost.
 */
public enum Spelling {
  EXACT,
  /** Every collation ignores trailing spaces. */
  PADDED,
  /** The case of Latin-1's letters is ignored too. */
  CASELESS;

  /** Other languages have letters of their own, as Turkish has two i and Czech has ch. */
  private static final Pattern CASELESS_COLLATIONS =
      Pattern.compile("(SQL_Latin1_General_CP1|Latin1_General(_100)?)_CI_.*");

  /** In UTF-8, it starts the letters of Latin-1 that ASCII lacks. */
  private static final byte LATIN_LEAD = (byte) 0xC3;

  /** A hash tells nothing of its text. */
  public static Spelling of(StoredColumn column, @Nullable String collation) {
    if (collation == null || column.isHashed()) {
      return EXACT;
    }
    return CASELESS_COLLATIONS.matcher(collation).matches() ? CASELESS : PADDED;
  }

  /** The values, with all spellings of one text made the same. */
  Vector fold(Vector texts) {
    if (this == EXACT) {
      return texts;
    }
    Vector folded = texts.emptyLike();
    for (int row = 0; row < texts.size(); row++) {
      if (texts.isNull(row)) {
        folded.addNull();
      } else {
        fold(texts.copyBytes(row), folded);
      }
    }
    return folded;
  }

  private void fold(byte[] text, Vector into) {
    int length = text.length;
    while (length > 0 && text[length - 1] == ' ') {
      length--;
    }
    for (int i = 0; this == CASELESS && i < length; i++) {
      int letter = i > 0 && text[i - 1] == LATIN_LEAD ? (text[i] & 0xFF) + 0x40 : text[i];
      if ((letter >= 'A' && letter <= 'Z') || (letter >= 'À' && letter <= 'Þ' && letter != '×')) {
        text[i] = (byte) (text[i] + ('a' - 'A'));
      }
    }
    into.addBytes(text, 0, length);
  }
}
