package io.tailrace.core.select;

import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.TableConfiguration;
import io.tailrace.core.model.TableName;
import java.util.Optional;

/**
 * One flow: a source table and one of its destinations.
 *
 * @param refusal why it cannot be replicated as the pipeline stands
 */
public record Selected(
    TableName source,
    Destination destination,
    TableConfiguration configuration,
    Optional<TailraceException> refusal) {

  Selected refused(TailraceException why) {
    return new Selected(source, destination, configuration, refusal.or(() -> Optional.of(why)));
  }
}
