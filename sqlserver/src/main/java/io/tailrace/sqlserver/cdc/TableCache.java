package io.tailrace.sqlserver.cdc;

import io.tailrace.core.log.Position;
import io.tailrace.sqlserver.schema.TableDescription;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** What polls remember of one table, to save round trips and to say each thing once. */
final class TableCache {
  record Version(SchemaVersion schema, int drifts) {}

  /** Grants, masks, policies and a switch of partitions show in no history. */
  private static final Duration DESCRIPTION_LASTS = Duration.ofMinutes(10);

  record Described(Version version, TableDescription description, Instant at) {}

  /** A boundary that the table was told to stop at, as a place in the log. */
  record Given(Boundary boundary, Position position) {}

  Optional<Described> described = Optional.empty();
  Optional<Given> boundary = Optional.empty();
  boolean warnedOfRetention;
  final RowCountWatch rowCount = new RowCountWatch();

  Optional<TableDescription> description() {
    return described.map(Described::description);
  }

  void keepDescriptionOnlyOf(Version version, Instant now) {
    described =
        described
            .filter(known -> known.version().equals(version))
            .filter(known -> now.isBefore(known.at().plus(DESCRIPTION_LASTS)));
  }

  void forgetDescription() {
    described = Optional.empty();
  }
}
