package io.tailrace.pipeline.update;

import io.tailrace.core.error.SchemaDrift;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.schema.CaptureInstance;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.schema.TableDescription;
import io.tailrace.pipeline.work.Work;
import io.tailrace.sqlserver.CaptureAdmin;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Gets a new column captured. That takes a second capture instance, which a DBA creates, or
 * Tailrace under {@code manage_capture_instances}.
 */
final class SecondInstances {
  private final Context context;
  private final Flows flows;

  /** Each statement is tried once in an update, and shows in the list of instances only later. */
  private final Set<String> tried = new HashSet<>();

  SecondInstances(Context context, Flows flows) {
    this.context = context;
    this.flows = flows;
  }

  void tend(Flow flow, TableDescription table) {
    List<SourceColumn> uncaptured = context.choice(flow, table).uncaptured();
    boolean manages = flow.configuration().manageCaptureInstances();
    if ((uncaptured.isEmpty() && !manages)
        || flow.binding.flatMap(Binding::successor).isPresent()) {
      return;
    }
    CaptureInstance present = table.instance();
    Optional<CaptureInstance> older =
        flows.instances().ofTable(present.sourceObjectId()).stream()
            .filter(other -> !other.identity().equals(present.identity()))
            .findFirst();
    if (manages && older.filter(this::isOursAndUnused).isPresent()) {
      attempt(flow, CaptureAdmin.disable(older.get()), admin -> admin.drop(older.get()));
    } else if (!uncaptured.isEmpty()) {
      String name = newName(present, manages ? ownPrefix(present) : "");
      String enable = CaptureAdmin.enableSecond(table, name, uncaptured);
      if (manages && older.isEmpty()) {
        attempt(flow, enable, admin -> admin.create(table, name, uncaptured));
      } else {
        context
            .events()
            .warn(
                flow,
                "COLUMN_NOT_CAPTURED",
                "CDC does not capture %s of %s, so %s lacks it. To bring it in, ask a DBA to run: %s%s"
                    .formatted(
                        uncaptured.stream()
                            .map(SourceColumn::name)
                            .collect(Collectors.joining(", ")),
                        table.name(),
                        flow.destination(),
                        older.map(full -> CaptureAdmin.disable(full) + " ").orElse(""),
                        enable));
      }
    }
  }

  /** A failure here costs no row, so it is a warning and the table goes on. */
  private void attempt(Flow flow, String statement, Consumer<CaptureAdmin> action) {
    if (context.rehearsal() || !tried.add(statement)) {
      return;
    }
    try {
      context.ask(
          (source, cancellation) -> {
            action.accept(source.admin(cancellation));
            return true;
          });
      context
          .events()
          .info(
              "capture_instance",
              flow,
              "Ran on the source: " + statement,
              EventLog.details("statement", statement));
      flows.instancesChanged();
    } catch (TailraceException | SchemaDrift failure) {
      context
          .events()
          .warn(
              flow,
              "CAPTURE_INSTANCE_NOT_MANAGED",
              "%s A DBA can run it instead: %s".formatted(failure.getMessage(), statement));
    }
  }

  /** Whether this pipeline created it, and every one of its tables has committed to the other. */
  private boolean isOursAndUnused(CaptureInstance instance) {
    return instance.name().startsWith(ownPrefix(instance))
        && flows.all().stream()
            .noneMatch(
                flow ->
                    Stream.concat(flow.stored.stream(), flow.work().map(Work::target).stream())
                        .anyMatch(state -> state.instance().equals(instance.identity())));
  }

  /** The name is the proof of ownership, so that no crash can lose it. */
  private String ownPrefix(CaptureInstance instance) {
    String pipeline = context.pipeline().name() + "\n" + context.pipeline().storage();
    String mark = UUID.nameUUIDFromBytes(pipeline.getBytes(StandardCharsets.UTF_8)).toString();
    return "tailrace_%s_%s".formatted(mark.substring(0, 8), instance.sourceObjectId());
  }

  private String newName(CaptureInstance present, String prefix) {
    String plain = present.source().schema() + "_" + present.source().table();
    String stem = prefix.isEmpty() ? plain.substring(0, Math.min(plain.length(), 90)) : prefix;
    return IntStream.iterate(2, number -> number + 1)
        .mapToObj(number -> stem + "_v" + number)
        .filter(
            name ->
                flows.instances().all().stream().noneMatch(i -> i.name().equalsIgnoreCase(name)))
        .findFirst()
        .orElseThrow();
  }
}
