package io.tailrace.engine.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.spi.Clock;
import io.tailrace.engine.table.Samples;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DispatcherTest {
  private final Map<Long, Lane> running = new LinkedHashMap<>();
  private final Deque<Completion> ended = new ArrayDeque<>();
  private Duration ticks = Duration.ZERO;
  private Dispatcher dispatcher = dispatcher(2, 8);

  @Test
  void readsAndMergesShareTheParallelismAndAnEndFreesItsSlotAtOnce() {
    long read = submit(Lane.READ, Priority.NORMAL, "a");
    long merge = submit(Lane.COMPUTE, Priority.NORMAL, "b");
    long third = submit(Lane.COMPUTE, Priority.NORMAL, "c");
    long commit = submit(Lane.STORAGE, Priority.NORMAL, "d");
    assertThat(started()).containsOnlyKeys(read, merge, commit);

    end(read);

    assertThat(started()).containsOnlyKeys(merge, third, commit);
  }

  @Test
  void readsLeaveAConnectionForPolls() {
    dispatcher = dispatcher(8, 3);
    IntStream.range(0, 5).forEach(i -> submit(Lane.READ, Priority.NORMAL, i));
    assertThat(started()).hasSize(2);

    long poll = submit(Lane.CONTROL, Priority.HIGH, "poll");

    assertThat(started()).hasSize(3).containsKey(poll);
  }

  @Test
  void withOneConnectionPollsGoBetweenReads() {
    dispatcher = dispatcher(2, 1);
    long first = submit(Lane.READ, Priority.NORMAL, "a");
    submit(Lane.READ, Priority.NORMAL, "a");
    assertThat(started()).containsOnlyKeys(first);
    long poll = submit(Lane.CONTROL, Priority.HIGH, "poll");
    assertThat(started()).containsOnlyKeys(first);

    end(first);

    assertThat(started()).containsOnlyKeys(poll);
  }

  @Test
  void tablesTakeTurnsAndCompactionIsLast() {
    submit(Lane.COMPUTE, Priority.LOW, "compacting");
    long busy = submit(Lane.COMPUTE, Priority.HIGH, "busy");
    submit(Lane.COMPUTE, Priority.HIGH, "busy");
    long other = submit(Lane.COMPUTE, Priority.HIGH, "other");

    assertThat(started()).containsOnlyKeys(busy, other);
  }

  @Test
  void changesPassTasksThatHoldEverySlotButOnlyOneAtATime() {
    submit(Lane.READ, Priority.NORMAL, "blocked");
    submit(Lane.READ, Priority.NORMAL, "blocked");
    assertThat(started()).hasSize(2);
    long snapshot = submit(Lane.COMPUTE, Priority.NORMAL, "a");
    long changes = submit(Lane.COMPUTE, Priority.HIGH, "b");
    long further = submit(Lane.COMPUTE, Priority.HIGH, "c");
    assertThat(started()).hasSize(2);

    ticks = Samples.LIMITS.patience();

    assertThat(started()).containsKey(changes).doesNotContainKeys(snapshot, further);
  }

  @Test
  void aCancelledTaskHoldsItsSlotUntilItEndsAndOneThatWaitedNeverStarts() {
    dispatcher = dispatcher(1, 8);
    long first = submit(Lane.COMPUTE, Priority.NORMAL, "a");
    long second = submit(Lane.COMPUTE, Priority.NORMAL, "b");
    long third = submit(Lane.COMPUTE, Priority.NORMAL, "c");
    assertThat(started()).containsOnlyKeys(first);

    dispatcher.cancel(first);
    dispatcher.cancel(second);

    assertThat(dispatcher.poll()).contains(new Completion(second, new Outcome.Cancelled()));
    assertThat(started()).containsOnlyKeys(first);
    end(first);
    assertThat(started()).containsOnlyKeys(third);
  }

  @Test
  void aCompactionPassesASnapshotThatHangs() {
    dispatcher = dispatcher(1, 8);
    submit(Lane.READ, Priority.NORMAL, "blocked");
    long compaction = submit(Lane.COMPUTE, Priority.LOW, "a");
    assertThat(started()).doesNotContainKey(compaction);

    ticks = Samples.LIMITS.patience();

    assertThat(started()).containsKey(compaction);
  }

  private long submit(Lane lane, Priority priority, Object owner) {
    return dispatcher.submit(context -> true, lane, priority, owner, null);
  }

  private Map<Long, Lane> started() {
    assertThat(dispatcher.next(Duration.ZERO, new Cancellation())).isEmpty();
    return running;
  }

  private void end(long id) {
    running.remove(id);
    ended.add(new Completion(id, new Outcome.Done(true, Duration.ZERO)));
    assertThat(dispatcher.poll().orElseThrow().id()).isEqualTo(id);
  }

  private Dispatcher dispatcher(int parallelism, int connections) {
    Clock clock =
        (Clock)
            Proxy.newProxyInstance(
                Clock.class.getClassLoader(),
                new Class<?>[] {Clock.class},
                (proxy, method, arguments) -> ticks);
    Workers workers =
        new Workers() {
          @Override
          public int parallelism() {
            return parallelism;
          }

          @Override
          public void start(long id, Task<?> task, Lane lane, TaskContext context) {
            running.put(id, lane);
          }

          @Override
          public Optional<Completion> next(Duration atMost, Cancellation cancellation) {
            return Optional.ofNullable(ended.poll());
          }

          @Override
          public void close() {}
        };
    return new Dispatcher(
        workers,
        new TaskContext(null, null, null, clock, new Cancellation(), Samples.LIMITS, true),
        connections);
  }
}
