package io.tailrace.engine.job;

import io.tailrace.core.model.HashKey;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.select.Selected;
import io.tailrace.core.spi.TableSchema;
import io.tailrace.core.spi.TableSnapshot;
import io.tailrace.engine.state.LoadedTable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The table that a job is for.
 *
 * @param stagingFolder where the job keeps its files, and no vacuum looks
 */
public record JobTable(Selected selected, String pipeline, String stagingFolder) {
  public String folder() {
    return selected.destination().folder();
  }

  public Map<String, String> properties() {
    return selected.configuration().tableProperties();
  }

  /** Takes a version of it, whoever wrote that. It throws unless this pipeline can write it. */
  public LoadedTable loaded(TableSnapshot snapshot) {
    return LoadedTable.of(snapshot, selected, pipeline);
  }

  /**
   * The schema for a layout, after the present one. It throws for properties that cannot be
   * honoured.
   */
  public TableSchema schemaFor(TableSchema present, TableLayout layout) {
    TableSchema schema = present.evolve(layout.fields(), properties());
    if (layout.scdType() != ScdType.APPEND_ONLY) {
      schema.requireRowsCanChange();
    }
    return schema;
  }

  public @Nullable HashKey hashKey() {
    return selected.configuration().privacy().hashKey();
  }
}
