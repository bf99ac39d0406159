package io.tailrace.sqlserver.cdc;

import io.tailrace.core.model.Names;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.select.Selected;
import io.tailrace.core.spi.Origin;
import io.tailrace.sqlserver.schema.CaptureInstance;
import io.tailrace.sqlserver.schema.ColumnChoice;
import io.tailrace.sqlserver.schema.TableDescription;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Which of its capture instances a table should read. The other may be another tool's, with fewer
 * columns, or one that the login may not read.
 *
 * @param described an instance's description; empty if the login cannot get it
 */
record InstanceChoice(
    Selected table,
    boolean caseSensitive,
    Function<CaptureInstance, Optional<TableDescription>> described) {

  /** Takes the one or two instances of the table. It throws if the pinned one is not among them. */
  CaptureInstance among(List<CaptureInstance> instances, Optional<Origin> stored) {
    Optional<String> pinned = table.configuration().captureInstance();
    if (pinned.isPresent()) {
      return instances.stream()
          .filter(instance -> Names.same(instance.name(), pinned.get(), caseSensitive))
          .findFirst()
          .orElseThrow(() -> CdcErrors.notAnInstance(table.source(), pinned.get(), instances));
    }
    TableInstances both = new TableInstances(instances);
    CaptureInstance older = both.oldest();
    CaptureInstance newer = both.newest();
    if (instances.size() == 1) {
      return newer;
    }
    Optional<Set<Integer>> olderLacks = lacks(older);
    Optional<Set<Integer>> newerLacks = lacks(newer);
    Optional<CaptureInstance> own =
        instances.stream()
            .filter(instance -> stored.filter(at -> ActiveInstance.is(instance, at)).isPresent())
            .findFirst();
    if (olderLacks.isEmpty() || newerLacks.isEmpty()) {
      return own.orElse(olderLacks.isPresent() ? older : newer);
    }
    if (olderLacks.get().containsAll(newerLacks.get())) {
      return newer;
    }
    if (newerLacks.get().containsAll(olderLacks.get())) {
      return older;
    }
    return own.orElse(olderLacks.get().size() < newerLacks.get().size() ? older : newer);
  }

  /** The ids of the selected columns that it does not capture. */
  private Optional<Set<Integer>> lacks(CaptureInstance instance) {
    return described
        .apply(instance)
        .map(
            description ->
                new ColumnChoice(description, table.configuration(), caseSensitive)
                    .uncaptured().stream().map(SourceColumn::id).collect(Collectors.toSet()));
  }
}
