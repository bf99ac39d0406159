package io.tailrace.spark.source;

import io.tailrace.sqlserver.cdc.TableInstances;
import io.tailrace.sqlserver.schema.CaptureInstance;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Tells which table the option {@code captureInstance} means. */
final class InstanceOption {
  private InstanceOption() {}

  /**
   * Finds the table by the name of an instance, which may since have been disabled.
   *
   * @param knownTableId the table that the name stood for earlier in this run
   */
  static TableInstances find(
      String name, List<CaptureInstance> readable, Optional<Integer> knownTableId) {
    int table =
        tableWhere(name, readable, instance -> instance.name().equals(name))
            .or(
                () ->
                    tableWhere(name, readable, instance -> instance.name().equalsIgnoreCase(name)))
            .or(
                () ->
                    knownTableId.filter(
                        id ->
                            readable.stream()
                                .anyMatch(instance -> instance.sourceObjectId() == id)))
            .or(
                () ->
                    tableWhere(
                        name,
                        readable,
                        instance ->
                            name.equalsIgnoreCase(
                                instance.source().schema() + "_" + instance.source().table())))
            .orElseThrow(
                () ->
                    Options.bad(
                        "captureInstance",
                        name,
                        "is no capture instance that the login may read. "
                            + (readable.isEmpty()
                                ? "It may read none: it needs SELECT on the source table, and the gating role if there is one"
                                : "Those are "
                                    + readable.stream()
                                        .map(CaptureInstance::name)
                                        .sorted()
                                        .limit(20)
                                        .collect(Collectors.joining(", "))
                                    + (readable.size() > 20 ? " and more" : ""))));
    return new TableInstances(
        readable.stream().filter(instance -> instance.sourceObjectId() == table).toList());
  }

  private static Optional<Integer> tableWhere(
      String name, List<CaptureInstance> readable, Predicate<CaptureInstance> matches) {
    List<CaptureInstance> found = readable.stream().filter(matches).toList();
    if (found.stream().map(CaptureInstance::sourceObjectId).distinct().count() > 1) {
      throw Options.bad(
          "captureInstance",
          name,
          "could mean %s. Spell one exactly"
              .formatted(
                  found.stream()
                      .map(CaptureInstance::name)
                      .sorted()
                      .collect(Collectors.joining(" or "))));
    }
    return found.stream().map(CaptureInstance::sourceObjectId).findFirst();
  }
}
