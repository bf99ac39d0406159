package io.tailrace.core.spi;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.event.Notice;
import io.tailrace.core.model.SourceId;
import java.util.List;

/** The databases of a pipeline, and the ways in which each can be read. */
public interface Sources {
  /** What one database holds, and what it has to say about the connection's settings. */
  record Discovery(SourceCatalog catalog, List<Notice> notices) {}

  /** Whether the pipeline reads several databases, of which one may fail alone. */
  boolean areMany();

  /** Their names, as a {@link TableName} has them. */
  List<String> databases(Cancellation cancellation);

  /** It may be repeated. With many databases, a failure is in the catalog, and is not thrown. */
  Discovery discover(String database, Cancellation cancellation);

  /** Always the same one for an id. It does no I/O. */
  Source source(SourceId id);
}
