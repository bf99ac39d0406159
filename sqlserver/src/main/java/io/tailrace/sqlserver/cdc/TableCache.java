package io.tailrace.sqlserver.cdc;

import io.tailrace.core.log.Position;
import io.tailrace.sqlserver.schema.TableDescription;
import java.util.Optional;

/** What polls remember of one table, to save round trips and to say each thing once. */
final class TableCache {
  record Version(SchemaVersion schema, int drifts) {}

  record Described(Version version, TableDescription description) {}

  /** A boundary that the table was told to stop at, as a place in the log. */
  record Given(Boundary boundary, Position position) {}

  Optional<Described> described = Optional.empty();
  Optional<Given> boundary = Optional.empty();
  boolean warnedOfRetention;

  Optional<TableDescription> description() {
    return described.map(Described::description);
  }

  void keepDescriptionOnlyOf(Version version) {
    described = described.filter(known -> known.version().equals(version));
  }

  void forgetDescription() {
    described = Optional.empty();
  }
}
