package io.tailrace.spark.source;

import io.tailrace.core.error.Cancellation;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.spark.sql.connector.read.InputPartition;

/** What one task reads. */
interface SourcePartition extends InputPartition {
  /**
   * Reads it on an executor.
   *
   * @return the stream's position, if this partition measures it
   */
  Optional<StreamPosition> read(Consumer<NamedColumns> to, Cancellation cancellation);
}
