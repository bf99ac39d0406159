package io.tailrace.benchmarks.lake;

/** How a table is written. */
public enum Mode {
  COPY_ON_WRITE("copy-on-write", "{}"),
  DELETION_VECTORS("deletion vectors", "{table_properties: {delta.enableDeletionVectors: 'true'}}"),
  FEED("copy-on-write with the feed", "{table_properties: {delta.enableChangeDataFeed: 'true'}}"),
  VECTORS_AND_FEED(
      "deletion vectors with the feed",
      "{table_properties: {delta.enableDeletionVectors: 'true', delta.enableChangeDataFeed: 'true'}}"),
  METADATA("copy-on-write with metadata columns", "{metadata_columns: true}"),
  VECTORS_AND_METADATA(
      "deletion vectors with metadata columns",
      "{metadata_columns: true, table_properties: {delta.enableDeletionVectors: 'true'}}"),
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
