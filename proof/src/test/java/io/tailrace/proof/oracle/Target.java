package io.tailrace.proof.oracle;

import java.util.List;
import java.util.Locale;

/**
 * A destination table in the schema dbo.
 *
 * @param source the name of its table in that database
 * @param key empty if the source has none
 * @param hashed the columns in its {@code hash_columns}
 */
public record Target(
    String name,
    String database,
    String source,
    Method method,
    Filter filter,
    Mode mode,
    List<String> key,
    boolean keyIsIndexed,
    List<String> hashed) {
  public enum Mode {
    SCD_TYPE_1,
    SCD_TYPE_2,
    APPEND_ONLY
  }

  public String folder() {
    return "dbo/" + name;
  }

  public String commitPath(long version) {
    return String.format(Locale.ROOT, "%s/_delta_log/%020d.json", folder(), version);
  }
}
