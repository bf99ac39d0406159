package io.tailrace.spark.source;

import io.tailrace.core.apply.Changes;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.spi.RowSink;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Consumer;

/**
 * Hands change rows to Spark, which cannot take any back. A read that starts over gives the same
 * rows in the same order, so those that Spark already has are skipped.
 */
final class ChangeSink implements RowSink {
  private static final byte[] DIGITS = "0123456789ABCDEF".getBytes(StandardCharsets.US_ASCII);

  private final String instance;
  private final Consumer<NamedColumns> to;
  private List<StoredColumn> columns = List.of();
  private long given;
  private long toSkip;
  private boolean resumed;

  ChangeSink(String instance, Consumer<NamedColumns> to) {
    this.instance = instance;
    this.to = to;
  }

  void expect(List<StoredColumn> read) {
    columns = read;
  }

  boolean hasResumed() {
    return resumed;
  }

  @Override
  public void restart() {
    toSkip = given;
    resumed = given > 0;
  }

  @Override
  public void accept(ColumnBatch batch) {
    int skipped = (int) Math.min(toSkip, batch.rowCount());
    toSkip -= skipped;
    if (skipped == batch.rowCount()) {
      return;
    }
    ColumnBatch rows = batch.slice(skipped, batch.rowCount());
    int width = columns.size();
    NamedColumns named = NamedColumns.of(rows, columns);
    named.fill(Metadata.CAPTURE_INSTANCE, instance);
    named.put(Metadata.START_LSN, asText(rows.column(width + Changes.COMMIT_LSN)));
    named.put(Metadata.SEQVAL, asText(rows.column(width + Changes.SEQUENCE)));
    named.put(Metadata.OPERATION, rows.column(width + Changes.OPERATION));
    named.put(Metadata.COMMAND_ID, rows.column(width + Changes.COMMAND_ID));
    named.put(Metadata.COMMIT_TS, rows.column(width + Changes.COMMIT_TIME));
    to.accept(named);
    given += rows.rowCount();
  }

  /** As {@link Lsn#toString}, without an object for each row. */
  private static Vector asText(Vector lsns) {
    Vector texts = new Vector(DataType.STRING, lsns.size());
    byte[] text = Lsn.ZERO.toString().getBytes(StandardCharsets.US_ASCII);
    for (int row = 0; row < lsns.size(); row++) {
      for (int i = 0; i < Lsn.BYTES; i++) {
        byte value = lsns.bytes()[lsns.start(row) + i];
        text[2 + 2 * i] = DIGITS[(value >> 4) & 0xF];
        text[3 + 2 * i] = DIGITS[value & 0xF];
      }
      texts.addBytes(text);
    }
    return texts;
  }
}
