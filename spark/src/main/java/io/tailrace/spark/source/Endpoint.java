package io.tailrace.spark.source;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.SchemaDrift;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.ConnectionSpec;
import io.tailrace.spark.executor.Pools;
import io.tailrace.spark.executor.Prefetch;
import io.tailrace.sqlserver.Retries;
import io.tailrace.sqlserver.SqlServer;
import java.io.InterruptedIOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.function.BiFunction;

/**
 * The server as the driver tells the tasks of it: with the zone, so that rows and offsets agree.
 */
record Endpoint(ConnectionSpec connection, ZoneId zone) implements Serializable {
  private static final Retries RETRIES = new Retries(Duration.ofSeconds(1), 3, true);

  Pools.Lease lease() {
    return Pools.lease(connection, RETRIES);
  }

  /** Asks from the driver. Spark stops a query by an interrupt, which a socket would ignore. */
  <T> T ask(BiFunction<SqlServer, Cancellation, T> question) {
    try (Prefetch<T> answer =
        new Prefetch<>((to, cancellation) -> to.accept(run(question, cancellation)))) {
      T value = answer.next().orElseThrow();
      answer.next();
      return value;
    } catch (Cancellation.Cancelled interrupted) {
      // The one unchecked form in which Spark takes it for a stop, not a failure.
      throw new UncheckedIOException(new InterruptedIOException("The query was stopped."));
    }
  }

  <T> T run(BiFunction<SqlServer, Cancellation, T> work, Cancellation cancellation) {
    try (Pools.Lease lease = lease()) {
      return work.apply(lease.inZone(zone), cancellation);
    } catch (TailraceException | SchemaDrift failure) {
      throw Failures.reworded(failure);
    }
  }
}
