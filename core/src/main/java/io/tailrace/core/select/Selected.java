package io.tailrace.core.select;

import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.ReplicationMethod;
import io.tailrace.core.model.SourceId;
import io.tailrace.core.model.TableConfiguration;
import io.tailrace.core.model.TableName;
import java.time.Duration;
import java.util.Optional;

/**
 * One flow: a source table and one of its destinations.
 *
 * @param method by which a new snapshot of it would be taken
 * @param refusal why it cannot be replicated as the pipeline stands
 */
public record Selected(
    TableName source,
    Destination destination,
    TableConfiguration configuration,
    ReplicationMethod method,
    Optional<TailraceException> refusal) {

  public SourceId sourceBy(ReplicationMethod way) {
    return new SourceId(
        source.database(),
        way,
        way.hasCommonPosition() ? Duration.ZERO : configuration.replication().readInterval());
  }

  public Selected refused(TailraceException why) {
    return new Selected(
        source, destination, configuration, method, refusal.or(() -> Optional.of(why)));
  }
}
