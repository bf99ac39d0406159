package io.tailrace.sqlserver.cdc;

import io.tailrace.core.event.Notice;
import io.tailrace.core.event.Warning;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.spi.Origin;
import io.tailrace.sqlserver.CaptureAdmin;
import io.tailrace.sqlserver.schema.CaptureInstance;
import io.tailrace.sqlserver.schema.ColumnChoice;
import io.tailrace.sqlserver.schema.TableDescription;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Gets a new column captured. That takes a second capture instance, which a DBA creates, or
 * Tailrace under {@code manage_capture_instances}.
 *
 * @param inUse the origins of all the pipeline's tables and jobs
 */
record CaptureInstanceManager(PipelineSpec pipeline, Instances instances, List<Origin> inUse) {
  /** A {@link CaptureStatement} to run, or a warning that asks a DBA, or nothing. */
  Optional<Notice> next(Destination destination, ActiveInstance active, ColumnChoice choice) {
    List<SourceColumn> uncaptured = choice.uncaptured();
    boolean manages = choice.configuration().manageCaptureInstances();
    if ((uncaptured.isEmpty() && !manages) || active.successor().isPresent()) {
      return Optional.empty();
    }
    TableDescription table = choice.table();
    CaptureInstance present = table.instance();
    Optional<CaptureInstance> older =
        instances.ofTable(present.sourceObjectId()).stream()
            .filter(other -> !other.identity().equals(present.identity()))
            .findFirst();
    if (manages && older.filter(this::isOursAndUnused).isPresent()) {
      String disable = CaptureAdmin.disable(older.get());
      return Optional.of(
          new CaptureStatement(
              destination, table.name(), older.get().name(), false, disable, disable));
    }
    if (uncaptured.isEmpty()) {
      return Optional.empty();
    }
    String name = newName(present, manages ? ownPrefix(present) : "");
    String enable = CaptureAdmin.enableSecond(table, name, uncaptured);
    String forDba =
        String.join(
            " ",
            Stream.concat(
                    Stream.of(enable),
                    CaptureAdmin.grantSecond(table.name(), name, uncaptured, instances.server())
                        .stream())
                .toList());
    if (manages && older.isEmpty()) {
      return Optional.of(
          new CaptureStatement(destination, table.name(), name, true, enable, forDba));
    }
    return Optional.of(
        new Warning(
            destination,
            "COLUMN_NOT_CAPTURED",
            "CDC does not capture %s of %s, so %s lacks it. To bring it in, ask a DBA to run: %s%s"
                .formatted(
                    uncaptured.stream().map(SourceColumn::name).collect(Collectors.joining(", ")),
                    table.name(),
                    destination,
                    older.map(full -> CaptureAdmin.disable(full) + " ").orElse(""),
                    forDba)));
  }

  /** Whether this pipeline created it, and every one of its tables has committed to the other. */
  private boolean isOursAndUnused(CaptureInstance instance) {
    return instance.name().startsWith(ownPrefix(instance))
        && inUse.stream().noneMatch(origin -> ActiveInstance.is(instance, origin));
  }

  /** The name is the proof of ownership, so that no crash can lose it. */
  private String ownPrefix(CaptureInstance instance) {
    String owner = pipeline.name() + "\n" + pipeline.storage();
    String mark = UUID.nameUUIDFromBytes(owner.getBytes(StandardCharsets.UTF_8)).toString();
    return "tailrace_%s_%s".formatted(mark.substring(0, 8), instance.sourceObjectId());
  }

  private String newName(CaptureInstance present, String prefix) {
    String plain = CaptureAdmin.defaultInstance(present.source());
    String stem = prefix.isEmpty() ? plain.substring(0, Math.min(plain.length(), 90)) : prefix;
    return IntStream.iterate(2, number -> number + 1)
        .mapToObj(number -> stem + "_v" + number)
        .filter(name -> instances.all().stream().noneMatch(i -> i.name().equalsIgnoreCase(name)))
        .findFirst()
        .orElseThrow();
  }
}
