package io.tailrace.benchmarks.lake;

/** How a table is written. */
public enum Mode {
  COPY_ON_WRITE("copy-on-write", "{}"),
  DELETION_VECTORS("deletion vectors", "{table_properties: {delta.enableDeletionVectors: 'true'}}"),
  APPEND_ONLY("append-only", "{scd_type: APPEND_ONLY}");

  private final String words;
  final String configuration;

  Mode(String words, String configuration) {
    this.words = words;
    this.configuration = configuration;
  }

  @Override
  public String toString() {
    return words;
  }
}
