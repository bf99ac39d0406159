package io.tailrace.core.model;

import java.util.Locale;

/** Wording that many messages share. */
public final class Words {
  private Words() {}

  /** Such as "1 row" and "1,200 rows". */
  public static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }
}
