package io.tailrace.delta.log;

import io.delta.kernel.exceptions.KernelException;
import io.delta.kernel.internal.TableConfig;
import io.delta.kernel.internal.actions.Protocol;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Which Delta features and properties Tailrace can honour. */
public final class Features {
  /** Some only while they are unused, which {@link ProtocolAndMetadata} checks. */
  private static final Set<String> WRITABLE =
      Set.of(
          "appendOnly",
          "changeDataFeed",
          "checkConstraints",
          "columnMapping",
          "deletionVectors",
          "domainMetadata",
          "generatedColumns",
          "identityColumns",
          "invariants",
          "timestampNtz",
          "vacuumProtocolCheck",
          "variantType");

  private Features() {}

  /** Checks a user's property, and returns its key as Delta spells it. */
  public static String acceptedKey(String key, String value) {
    // Kernel reads any other word as false.
    if (key.matches("(?i)delta\\.(enable\\w+|appendOnly)") && !value.matches("(?i)true|false")) {
      throw refused(key, value, "it takes true or false");
    }
    Map<String, String> normal;
    List<String> unwritable;
    try {
      normal = TableConfig.validateAndNormalizeDeltaProperties(Map.of(key, value));
      unwritable =
          ProtocolAndMetadata.of(Optional.empty(), "{\"type\":\"struct\",\"fields\":[]}", normal)
              .unwritable();
    } catch (KernelException | IllegalArgumentException e) {
      throw refused(key, value, String.valueOf(e.getMessage()).replaceFirst("\\.\\s*$", ""));
    }
    if (!unwritable.isEmpty()) {
      throw refused(key, value, "Tailrace cannot write " + String.join(", ", unwritable));
    }
    return normal.keySet().iterator().next();
  }

  public static TailraceException refused(String key, String value, String reason) {
    return new TailraceException(
        ErrorCode.INVALID_PIPELINE,
        "The table property %s cannot be '%s': %s.".formatted(key, value, reason),
        "Change or remove it in table_properties.");
  }

  /** How long removed files stay readable. */
  public static Duration fileRetention(Map<String, String> properties) {
    return Duration.ofMillis(TableConfig.TOMBSTONE_RETENTION.fromMetadata(properties));
  }

  /** How long commits are kept; empty for ever. */
  public static Optional<Duration> logRetention(Map<String, String> properties) {
    return TableConfig.EXPIRED_LOG_CLEANUP_ENABLED.fromMetadata(properties)
        ? Optional.of(Duration.ofMillis(TableConfig.LOG_RETENTION.fromMetadata(properties)))
        : Optional.empty();
  }

  static Stream<String> unwritable(Protocol protocol) {
    return protocol.getWriterFeatures().stream().filter(name -> !WRITABLE.contains(name));
  }
}
