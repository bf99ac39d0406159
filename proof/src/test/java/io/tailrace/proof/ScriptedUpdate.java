package io.tailrace.proof;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.core.error.Cancellation;
import io.tailrace.core.event.Event;
import io.tailrace.core.spi.Storage;
import io.tailrace.engine.dispatch.Outcome;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.pipeline.state.Events;
import io.tailrace.pipeline.testing.Intercepted;
import io.tailrace.pipeline.testing.Rig;
import io.tailrace.pipeline.update.Environment;
import io.tailrace.pipeline.update.UpdateListener;
import io.tailrace.pipeline.update.UpdateReport;
import io.tailrace.pipeline.update.UpdateRequest;
import io.tailrace.pipeline.update.UpdateRunner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.ToLongFunction;

/**
 * An update of a rig's pipeline on virtual time, in which each task takes as long as the test says.
 */
final class ScriptedUpdate implements SeededWorkers.Fates {
  private static final long TASK_MILLIS = 10;

  final Cancellation cancellation = new Cancellation();

  /** The tasks that have taken effect. */
  final List<Task<?>> tasks = new ArrayList<>();

  final List<Event> events = new ArrayList<>();

  ToLongFunction<Task<?>> extraMillis = task -> 0;
  long millisPerStorageCall;

  /** Called before a task takes effect. It may change what the task finds. */
  BiFunction<Task<?>, TaskContext, TaskContext> before = (task, context) -> context;

  Runnable everySecond = () -> {};

  private final Rig rig;
  private final VirtualTime time;
  private final Duration started;
  private long seconds;
  private long storageCalls;

  ScriptedUpdate(Rig rig, VirtualTime time) {
    this.rig = rig;
    this.time = time;
    this.started = time.elapsed();
  }

  static boolean is(Task<?> task, TaskKind kind, String table) {
    return TaskKind.of(task) == kind && TaskKind.tableOf(task).contains(table);
  }

  Duration elapsed() {
    return time.elapsed().minus(started);
  }

  UpdateReport run() {
    return run(false);
  }

  UpdateReport runContinuouslyFor(Duration runtime) {
    Runnable writer = everySecond;
    everySecond =
        () -> (elapsed().compareTo(runtime) < 0 ? writer : (Runnable) cancellation::cancel).run();
    return run(true);
  }

  /** How long after the update's start the table committed each batch. */
  List<Duration> commitTimes(String table) {
    return events.stream()
        .filter(
            event ->
                ("dbo." + table).equals(event.flowName())
                    && event.message().contains("committed as version"))
        .map(event -> Duration.between(events.get(0).timestamp(), event.timestamp()))
        .toList();
  }

  List<JsonNode> details(String type) {
    return events.stream()
        .filter(event -> event.eventType().equals(type))
        .map(Events::details)
        .toList();
  }

  long count(Class<?> kind) {
    return tasks.stream().filter(kind::isInstance).count();
  }

  private UpdateReport run(boolean continuous) {
    rig.source.capture();
    SeededWorkers workers = new SeededWorkers(time, 2, this);
    Environment real = rig.environment();
    Storage counted =
        Intercepted.by(
                (call, proceed) -> {
                  storageCalls++;
                  return proceed.call();
                })
            .apply(real.storage());
    return new UpdateRunner(
            rig.pipeline(), new Environment(workers, counted, () -> workers, real.limits()))
        .run(
            new UpdateRequest(
                UpdateRequest.Cause.API_CALL,
                List.of(),
                false,
                List.of(),
                Optional.empty(),
                continuous),
            new UpdateListener() {
              @Override
              public void onEvent(Event event) {
                events.add(event);
              }
            },
            cancellation);
  }

  @Override
  public long millisToEffect(Task<?> task) {
    return TASK_MILLIS + extraMillis.applyAsLong(task);
  }

  @Override
  public long millisToResult(Task<?> task) {
    return storageCalls * millisPerStorageCall;
  }

  @Override
  public boolean ignoresCancel(Task<?> task) {
    return false;
  }

  @Override
  public Optional<Outcome> run(Task<?> task, TaskContext context) {
    tasks.add(task);
    storageCalls = 0;
    return Optional.of(Outcome.of(found -> task.run(before.apply(task, found)), context));
  }

  @Override
  public void meanwhile(long millis) {
    for (; seconds < elapsed().toSeconds(); seconds++) {
      everySecond.run();
    }
  }
}
