package io.tailrace.pipeline.update;

import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.Destination;
import io.tailrace.core.select.Selected;
import io.tailrace.core.spi.Storage;
import io.tailrace.delta.DataFileWriter;
import io.tailrace.delta.DeltaSnapshot;
import io.tailrace.pipeline.state.PipelineState;
import io.tailrace.pipeline.work.Staging;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Opens a flow where earlier updates left it: its table, its idle note and its staged work. */
final class Opener {
  private final Context context;
  private final Map<Destination, PipelineState.Entry> entries = new HashMap<>();
  private final Set<String> stagingFolders;

  Opener(Context context, PipelineState saved) {
    this.context = context;
    saved.tables().forEach(entry -> entries.put(entry.destination(), entry));
    this.stagingFolders = Staging.folders(context.storage(), context.pipeline());
  }

  /** A flow that cannot be opened comes back failed. */
  Flow open(Selected selected, boolean skipped, Instances instances) {
    context.budget().cancellation().check();
    Optional<PipelineState.Entry> entry = entry(selected);
    Flow flow =
        new Flow(
            selected,
            new Staging(context.storage(), context.pipeline(), selected.destination()),
            skipped,
            entry.map(PipelineState.Entry::tidiedAt).orElse(context.clock().now()));
    try {
      openTable(flow);
      entry.ifPresent(saved -> recall(flow, saved));
      if (!skipped && stagingFolders.contains(flow.staging.folder())) {
        resumeWork(flow, instances);
      }
    } catch (IOException | RuntimeException failure) {
      context.faults().stop(flow, TailraceException.of(failure));
    }
    return flow;
  }

  Optional<PipelineState.Entry> entry(Selected selected) {
    return Optional.ofNullable(entries.get(selected.destination()));
  }

  /** Removes the staged rows of tables that have left the pipeline. */
  void discardAllStagingBut(List<Flow> flows) {
    Set<String> abandoned = new HashSet<>(stagingFolders);
    flows.forEach(flow -> abandoned.remove(flow.staging.folder()));
    abandoned.forEach(folder -> Staging.discard(context.storage(), folder));
  }

  private void openTable(Flow flow) throws IOException {
    if (flow.selected.refusal().isPresent()) {
      throw flow.selected.refusal().get();
    }
    String folder = flow.destination().folder();
    flow.adopt(DeltaSnapshot.open(context.storage(), folder), context.pipeline().name());
    if (flow.delta.isEmpty()
        && context.storage().list(folder).stream().anyMatch(Opener::isForeign)) {
      throw FlowErrors.foreign(flow, "files that Tailrace did not write");
    }
  }

  private static void recall(Flow flow, PipelineState.Entry saved) {
    flow.position = flow.stored.map(saved::position);
    flow.refreshRequested = flow.stored.filter(saved::awaitsRefresh).isPresent();
  }

  private void resumeWork(Flow flow, Instances instances) throws IOException {
    flow.staging
        .load()
        .filter(staged -> staged.buildsOn(flow.stored))
        .filter(staged -> !instances.isNameTaken(flow, staged.target().instance().sourceObjectId()))
        // A restore can take back rows that a snapshot has read and that no position covers yet.
        .filter(
            staged ->
                staged.scan().isEmpty()
                    || context
                        .server()
                        .identity()
                        .equals(Optional.ofNullable(staged.target().database())))
        .ifPresentOrElse(staged -> flow.start(staged, context.clock()), flow::discardWork);
  }

  /** A crash before a table's first commit can leave data files and an empty log. */
  private static boolean isForeign(Storage.Entry entry) {
    String name = entry.path().substring(entry.path().lastIndexOf('/') + 1);
    return !name.startsWith(".") && !name.equals("_delta_log") && !DataFileWriter.wrote(name);
  }
}
