package io.tailrace.core.apply;

import io.tailrace.core.model.TableName;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.Values;
import io.tailrace.core.schema.TableLayout;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Compares a table's current rows with a scan of its source. The lake's rows are first taken
 * through the changes that the scan is sure to hold, so a table that is only behind does not
 * differ.
 *
 * @param layout of type 1, whatever the table's mode
 * @param load the overlap of the table's own snapshot, while it is settling
 * @param scan which changes the scan holds: all up to its start, and none after its last read
 * @param repeatsAreOne whether a key's identical rows count once, as two snapshots at one LSN leave
 *     them in an append-only table
 */
public record Comparison(
    TableName table,
    TableLayout layout,
    @Nullable Overlap load,
    Overlap scan,
    boolean repeatsAreOne) {

  /**
   * Compares.
   *
   * @param inputs the lake's rows as {@code STORED}, the scan's as {@code SNAPSHOT}, and the
   *     changes since the table's position
   * @param repairs takes the {@code REPAIR} rows that would end the differences, without their keys
   */
  public Findings run(List<Merge.Input> inputs, Consumer<ColumnBatch> repairs) {
    Findings findings = new Findings();
    RepairRows rows = new RepairRows(layout, repairs);
    Merge.walk(
        inputs,
        layout,
        layout.hasKey()
            ? new KeyedComparison(this, findings, rows)
            : new KeylessComparison(this, findings, rows));
    rows.flush();
    return findings;
  }

  boolean scanHolds(Row change) {
    Instant heldThrough = scan.heldThrough();
    return !change.lsn(Changes.COMMIT_LSN).isAfter(scan.start().lsn())
        || (heldThrough != null && change.commitMicros() <= Values.micros(heldThrough));
  }
}
