package io.tailrace.pipeline.update;

import io.tailrace.core.spi.Cancellation;
import io.tailrace.pipeline.task.Outcome;
import io.tailrace.pipeline.task.Task;
import io.tailrace.pipeline.task.TaskContext;
import io.tailrace.pipeline.work.Step;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Steps that run side by side, each for one or more flows. */
final class Wave {
  private record Owned(Step<?> step, Map<Flow, Job> owners) {}

  private final Context context;
  private final List<Owned> steps = new ArrayList<>();

  Wave(Context context) {
    this.context = context;
  }

  void add(Step<?> step, List<Flow> flows) {
    Map<Flow, Job> owners = new LinkedHashMap<>();
    flows.forEach(flow -> owners.put(flow, flow.job.orElseThrow()));
    steps.add(new Owned(step, owners));
  }

  int size() {
    return steps.size();
  }

  void run() {
    finish(context.runner().runAll(tasks(), taskContext(context.budget().cancellation())));
  }

  CompletableFuture<List<Outcome>> start(Cancellation cancellation) {
    return context.runner().start(tasks(), taskContext(cancellation));
  }

  /** Hands each outcome to its work. */
  void finish(List<Outcome> outcomes) {
    Map<Flow, RuntimeException> failures = new LinkedHashMap<>();
    for (int i = 0; i < steps.size(); i++) {
      Map<Flow, Job> owners = steps.get(i).owners();
      if (outcomes.get(i) instanceof Outcome.Done done) {
        steps.get(i).step().complete(done);
        owners.values().forEach(job -> job.stepDone(done.took()));
      } else if (outcomes.get(i) instanceof Outcome.Failed failed) {
        owners.keySet().forEach(flow -> failures.putIfAbsent(flow, failed.failure()));
      } else {
        owners.values().forEach(job -> job.interrupted = true);
      }
    }
    // Last, so that what the other tasks did is kept even if a failure ends the update.
    for (Map.Entry<Flow, RuntimeException> failure : failures.entrySet()) {
      if (failure.getKey().job.isPresent()) {
        context.faults().handle(failure.getKey(), failure.getValue());
      }
    }
  }

  private List<? extends Task<?>> tasks() {
    return steps.stream().map(owned -> owned.step().task()).toList();
  }

  private TaskContext taskContext(Cancellation cancellation) {
    return new TaskContext(
        context.storage(), context.source(), cancellation, context.tuning(), true);
  }
}
