package io.tailrace.simulator.query;

import io.tailrace.simulator.storage.Row;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What UPDATE, DELETE or MERGE will do. Nothing is written until all rows have been read. */
final class ChangeSet {
  private final Target target;
  private final OutputClause output;
  private final List<Row> deleted = new ArrayList<>();
  private final List<Row> updated = new ArrayList<>();
  private final List<@Nullable Object[]> newValues = new ArrayList<>();
  private final List<@Nullable Object[]> inserted = new ArrayList<>();
  private final List<Object[]> deletedSources = new ArrayList<>();
  private final List<Object[]> updatedSources = new ArrayList<>();
  private final List<Object[]> insertedSources = new ArrayList<>();

  ChangeSet(Target target, OutputClause output) {
    this.target = target;
    this.output = output;
  }

  void delete(Row row) {
    target.claim(row);
    deleted.add(row);
    deletedSources.add(output.saveSources());
  }

  void update(Row row, SetClause set) {
    target.claim(row);
    updated.add(row);
    newValues.add(set.apply(row));
    updatedSources.add(output.saveSources());
  }

  void insert(@Nullable Object[] values) {
    inserted.add(values);
    insertedSources.add(output.saveSources());
  }

  /** Writes everything, and returns the number of rows. */
  long apply(Results results) {
    deleted.forEach(target::delete);
    target.update(updated, newValues);
    inserted.forEach(target::insert);
    target.finish();
    for (int row = 0; row < deleted.size(); row++) {
      output.add("DELETE", deletedSources.get(row), deleted.get(row).values(), null);
    }
    for (int row = 0; row < updated.size(); row++) {
      output.add("UPDATE", updatedSources.get(row), updated.get(row).values(), newValues.get(row));
    }
    for (int row = 0; row < inserted.size(); row++) {
      output.add("INSERT", insertedSources.get(row), null, inserted.get(row));
    }
    output.send(results);
    return (long) deleted.size() + updated.size() + inserted.size();
  }
}
