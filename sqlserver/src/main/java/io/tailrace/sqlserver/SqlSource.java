package io.tailrace.sqlserver;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.Destination;
import io.tailrace.core.spi.Source;
import io.tailrace.sqlserver.schema.TableDescription;
import java.util.Optional;

/** A source, with what {@code check}, {@code status} and {@code verify} ask of it besides. */
public interface SqlSource extends Source {
  SqlServer database();

  ServerInfo server();

  /** What the last poll knew of a table's source, even if the table then failed. */
  Optional<TableDescription> description(Destination table);

  /** How far its changes can be read now. */
  Optional<Position> head(Cancellation cancellation);

  /** How long it keeps changes; empty if it keeps none, or the login may not see that. */
  Optional<Retention> retention(Cancellation cancellation);
}
