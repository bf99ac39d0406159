package io.tailrace.core.model;

import java.io.Serializable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A Delta table under the storage. */
public record Destination(@Nullable String catalog, String schema, String table)
    implements Serializable {
  public String folder() {
    return parts().map(Names::folder).collect(Collectors.joining("/"));
  }

  /** The name of its flow in events and results. */
  @Override
  public String toString() {
    return parts().collect(Collectors.joining("."));
  }

  private Stream<String> parts() {
    return catalog == null ? Stream.of(schema, table) : Stream.of(catalog, schema, table);
  }
}
