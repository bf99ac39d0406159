package io.tailrace.proof.oracle;

import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Turns hashes back into the model's values, which are few enough to try them all. */
public final class Hashes {
  public static final String KEY = "the key of the proof";
  public static final List<String> COLUMNS = List.of("id", "region", "v", "note");

  private static final List<String> TEXTS =
      List.of("a", "A", "b", "C", "d", "", "n", "N", "n ", "åß水");
  private static final Map<String, String> VALUES =
      Stream.concat(TEXTS.stream(), IntStream.range(0, 2000).mapToObj(String::valueOf))
          .collect(Collectors.toMap(Hashes::of, value -> value));

  private Hashes() {}

  /** It throws for a value of a hashed column that is no hash. */
  static Row plain(Row stored, Target target) {
    Row row = stored;
    for (String column : target.hashed()) {
      String hash = stored.get(column);
      if (hash != null) {
        Violation.require(
            VALUES.containsKey(hash),
            "%s holds %s in its hashed column %s".formatted(target.name(), hash, column));
        row = row.with(column, VALUES.get(hash));
      }
    }
    return row;
  }

  private static String of(String text) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(KEY.getBytes(StandardCharsets.UTF_8), "HmacSHA256"));
      return HexFormat.of().formatHex(mac.doFinal(text.getBytes(StandardCharsets.UTF_8)));
    } catch (GeneralSecurityException impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
