package io.tailrace.simulator.engine.ddl;

import io.tailrace.simulator.storage.Check;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.ForeignKey;
import io.tailrace.simulator.storage.Index;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.TableDefinition;
import io.tailrace.simulator.value.SqlError;
import java.util.ArrayList;
import java.util.List;

/** The named objects that belong to a table. */
public final class Constraints {
  /** A constraint as sys.objects lists it. */
  public record Named(int objectId, String name, String type, String description) {}

  private Constraints() {}

  public static List<Named> of(TableDefinition definition) {
    List<Named> all = new ArrayList<>();
    for (Index index : definition.indexes()) {
      if (index.kind() == Index.Kind.PRIMARY_KEY) {
        all.add(new Named(index.objectId(), index.name(), "PK", "PRIMARY_KEY_CONSTRAINT"));
      } else if (index.kind() == Index.Kind.UNIQUE_CONSTRAINT) {
        all.add(new Named(index.objectId(), index.name(), "UQ", "UNIQUE_CONSTRAINT"));
      }
    }
    for (Column column : definition.columns()) {
      Column.Default value = column.defaultValue();
      if (value != null) {
        all.add(new Named(value.objectId(), value.name(), "D ", "DEFAULT_CONSTRAINT"));
      }
    }
    for (Check check : definition.checks()) {
      all.add(new Named(check.objectId(), check.name(), "C ", "CHECK_CONSTRAINT"));
    }
    for (ForeignKey key : definition.foreignKeys()) {
      all.add(new Named(key.objectId(), key.name(), "F ", "FOREIGN_KEY_CONSTRAINT"));
    }
    return all;
  }

  /** The foreign keys of other tables that point to this one. */
  static List<ForeignKey> referring(Table table) {
    return table.database().tables().stream()
        .filter(other -> other != table)
        .flatMap(other -> other.definition().foreignKeys().stream())
        .filter(key -> key.referencedObjectId() == table.objectId())
        .toList();
  }

  static SqlError nameTaken(String name) {
    return new SqlError(
        2714, 16, 6, "There is already an object named '" + name + "' in the database.");
  }
}
