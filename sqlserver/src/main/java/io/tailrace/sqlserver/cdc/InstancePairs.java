package io.tailrace.sqlserver.cdc;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.spi.PerKey;
import io.tailrace.sqlserver.SourceMetadata;
import io.tailrace.sqlserver.schema.CaptureInstance;
import io.tailrace.sqlserver.schema.TableDescription;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The descriptions of the tables that have two capture instances, for {@link InstanceChoice}. */
final class InstancePairs {

  /** A grant on the other change table shows in no list, so a refusal is tried again. */
  private static final Duration REFUSAL_LASTS = Duration.ofMinutes(1);

  private final Map<CaptureInstance.Identity, TableDescription> known = new HashMap<>();
  private final Map<CaptureInstance.Identity, Instant> refusedAt = new HashMap<>();

  /** Describes the pairs that are new. Both of a pair are asked at once, to be of one moment. */
  void learn(List<List<CaptureInstance>> pairs, SourceMetadata metadata, Instant now) {
    refusedAt.values().removeIf(at -> now.isAfter(at.plus(REFUSAL_LASTS)));
    List<CaptureInstance> due =
        pairs.stream()
            .filter(
                pair ->
                    pair.stream()
                        .map(CaptureInstance::identity)
                        .anyMatch(one -> !known.containsKey(one) && !refusedAt.containsKey(one)))
            .flatMap(List::stream)
            .distinct()
            .toList();
    PerKey<CaptureInstance, TableDescription> found = metadata.describeUnlessBlocked(due);
    found.values().forEach((instance, table) -> known.put(instance.identity(), table));
    found
        .failures()
        .forEach(
            (instance, failure) -> {
              known.remove(instance.identity());
              if (failure instanceof TailraceException refusal
                  && refusal.code() == ErrorCode.PERMISSION_MISSING) {
                refusedAt.put(instance.identity(), now);
              }
            });
  }

  Optional<TableDescription> of(CaptureInstance instance) {
    return Optional.ofNullable(known.get(instance.identity()));
  }

  boolean isUnreadable(CaptureInstance instance) {
    return refusedAt.containsKey(instance.identity());
  }
}
