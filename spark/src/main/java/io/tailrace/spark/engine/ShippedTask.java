package io.tailrace.spark.engine;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.ConnectionSpec;
import io.tailrace.core.model.ReplicationMethod;
import io.tailrace.core.spi.Storage;
import io.tailrace.core.spi.TableStore;
import io.tailrace.engine.dispatch.Limits;
import io.tailrace.engine.dispatch.Outcome;
import io.tailrace.engine.dispatch.SystemClock;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.spark.executor.Pools;
import io.tailrace.spark.executor.Prefetch;
import io.tailrace.sqlserver.Retries;
import io.tailrace.sqlserver.estate.Estate;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.time.ZoneId;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.function.Function;

/**
 * A task on its way to an executor, with all that it needs there. Spark may run it twice, and takes
 * one result: no commit names the files of the other run.
 *
 * <p>The outcome comes back as bytes, so that it does not depend on {@code spark.serializer}.
 */
record ShippedTask(
    Task<?> task,
    Storage storage,
    TableStore tables,
    String stateFolder,
    ConnectionSpec connection,
    String database,
    ReplicationMethod method,
    ZoneId zone,
    Limits limits)
    implements Function<Integer, byte[]> {

  @Override
  public byte[] call(Integer unused) throws IOException {
    Outcome outcome;
    if (storage.find(stateFolder).isEmpty()) {
      outcome =
          new Outcome.Failed(
              new TailraceException(
                  ErrorCode.STORAGE_FAILED,
                  "An executor does not see %s.".formatted(storage.location(stateFolder)),
                  "Put the storage where the driver and every executor find it under one name."));
    } else {
      try (Prefetch<Outcome> running =
          new Prefetch<>((to, cancellation) -> to.accept(run(cancellation)))) {
        outcome = running.next().orElseThrow();
        running.next();
      }
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(outcome);
    }
    return bytes.toByteArray();
  }

  static Outcome outcome(byte[] bytes) {
    try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
      return (Outcome) in.readObject();
    } catch (IOException | ClassNotFoundException failure) {
      throw new TailraceException(
          ErrorCode.ENGINE_FAILED,
          "An executor's answer cannot be read: %s.".formatted(failure),
          "Check that no other version of tailrace-spark.jar is on the executors' class path.",
          failure);
    }
  }

  private Outcome run(Cancellation cancellation) {
    try (Pools.Lease source =
        Pools.leaseWithinLimit(connection, Retries.ofUpdates(limits.retryDelay()))) {
      return Outcome.of(
          task,
          new TaskContext(
              storage,
              tables,
              Estate.reader(source.inDatabase(database).inZone(zone), method),
              new SystemClock(),
              cancellation,
              fitted(),
              false));
    }
  }

  /** The driver sized the sorts by its own heap. */
  private Limits fitted() {
    int slots =
        SparkEnv.get()
            .conf()
            .getInt("spark.executor.cores", Runtime.getRuntime().availableProcessors());
    return limits.sortingAtMost(Limits.forParallelism(slots).sortBytes());
  }
}
