package io.tailrace.core.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * How a table is read.
 *
 * @param methods in order of preference; empty for the default of the item's kind
 * @param deletionInterval the least time between two comparisons of keys; empty if they are off
 * @param readInterval between two reads by cursor or in full, in a continuous update
 */
public record Replication(
    List<ReplicationMethod> methods,
    Optional<String> cursorColumn,
    Duration cursorLookback,
    Optional<Condition> deletionCondition,
    Optional<Duration> deletionInterval,
    Duration readInterval,
    boolean computedColumns,
    Optional<Condition> rowFilter) {
  public static final Replication DEFAULTS =
      new Replication(
          List.of(),
          Optional.empty(),
          Duration.ofMinutes(5),
          Optional.empty(),
          Optional.empty(),
          Duration.ofMinutes(5),
          false,
          Optional.empty());

  /**
   * Stands for its conditions where they are stored, since they may hold values. Null if it has
   * none.
   */
  public @Nullable String fingerprint() {
    if (rowFilter.isEmpty() && deletionCondition.isEmpty()) {
      return null;
    }
    String both =
        rowFilter.map(Condition::spelled).orElse("")
            + "\n"
            + deletionCondition.map(Condition::spelled).orElse("");
    return UUID.nameUUIDFromBytes(both.getBytes(UTF_8)).toString();
  }
}
