package io.tailrace.core.apply;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.model.ScdType;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Values;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.schema.SourceType;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.schema.TableLayout;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RowGathererTest {
  private static final TableLayout LAYOUT =
      new TableLayout(
          ScdType.SCD_TYPE_2,
          List.of(
              new StoredColumn(
                  "k",
                  DataType.LONG,
                  1,
                  "k",
                  new SourceType("bigint", 8, 19, 0),
                  1,
                  false,
                  StoredColumn.Status.LIVE)),
          List.of(0),
          true,
          true);

  /** Whole batches, stretches and single rows each take their own way to the sink. */
  @Test
  void theModesColumnsStayWithTheirRows() {
    Random random = new Random(1);
    List<Long> kept = new ArrayList<>();
    List<Long> written = new ArrayList<>();
    RowGatherer output =
        new RowGatherer(
            RowKind.STORED.types(LAYOUT),
            1,
            batch -> {
              assertThat(batch.columns()).allMatch(column -> column.size() == batch.rowCount());
              for (int row = 0; row < batch.rowCount(); row++) {
                for (int column = 1; column < batch.columns().size(); column++) {
                  assertThat(number(batch.column(column), row))
                      .isEqualTo(batch.column(0).getLong(row));
                }
                written.add(batch.column(0).getLong(row));
              }
            });
    long next = 0;
    for (int round = 0; round < 30; round++) {
      ColumnBatch batch =
          numbered(next, new int[] {1, 600, 8192}[round < 3 ? 1 : random.nextInt(3)]);
      double dropped = new double[] {0, 0.001, 0.5}[round < 3 ? 0 : random.nextInt(3)];
      double filled = new double[] {0, 1, 0.01}[round < 3 ? round % 2 : random.nextInt(3)];
      for (int row = 0; row < batch.rowCount(); row++, next++) {
        if (random.nextDouble() >= dropped) {
          Row given = new Row(batch, row, 1);
          if (random.nextDouble() < filled) {
            for (int column = 0; column < LAYOUT.ownFields().size(); column++) {
              output.extra(column).add(given.extra(column), row);
            }
            output.add(given);
          } else {
            output.keep(given);
          }
          kept.add(next);
        }
      }
    }
    output.finish();

    assertThat(written).isEqualTo(kept);
  }

  private static ColumnBatch numbered(long first, int rowCount) {
    ColumnBatch batch = ColumnBatch.empty(RowKind.STORED.types(LAYOUT));
    for (Vector column : batch.columns()) {
      for (long number = first; number < first + rowCount; number++) {
        if (column.type().heldAsBytes()) {
          column.addBytes(Long.toString(number).getBytes(StandardCharsets.UTF_8));
        } else {
          column.addLong(number);
        }
      }
    }
    return batch;
  }

  private static long number(Vector column, int row) {
    return column.type().heldAsBytes()
        ? Long.parseLong(Values.string(column, row))
        : column.getLong(row);
  }
}
