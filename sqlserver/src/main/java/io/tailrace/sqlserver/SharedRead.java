package io.tailrace.sqlserver;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.SchemaDrift;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.spi.ChangeRead;
import io.tailrace.core.spi.PerKey;
import io.tailrace.core.spi.RowSink;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.LoggerFactory;

/** Several tables' reads of changes in one round trip, of which one that fails does so alone. */
final class SharedRead {
  interface Together {
    List<ChangeRead.Result> read(List<ChangeRead> reads, List<? extends RowSink> sinks);
  }

  private SharedRead() {}

  /** The answers are by index. */
  static PerKey<Integer, ChangeRead.Result> isolating(
      List<ChangeRead> reads,
      List<? extends RowSink> sinks,
      Cancellation cancellation,
      Together together) {
    return Queries.isolating(
        IntStream.range(0, reads.size()).boxed().toList(),
        part -> {
          int from = part.get(0);
          int to = from + part.size();
          List<ChangeRead.Result> results =
              readOrVoid(reads.subList(from, to), sinks.subList(from, to), cancellation, together);
          return part.stream().collect(Collectors.toMap(i -> i, i -> results.get(i - from)));
        });
  }

  /** Gives every failure a code, by which halving knows it as the failure of some of the reads. */
  private static List<ChangeRead.Result> readOrVoid(
      List<ChangeRead> reads,
      List<? extends RowSink> sinks,
      Cancellation cancellation,
      Together together) {
    try {
      return together.read(reads, sinks);
    } catch (RuntimeException | OutOfMemoryError failure) {
      // Rows left in a sink would take memory from the reads that are tried again.
      sinks.forEach(SharedRead::voidRows);
      cancellation.check();
      if (failure instanceof SchemaDrift || failure instanceof Cancellation.Cancelled) {
        throw (RuntimeException) failure;
      }
      throw failure instanceof OutOfMemoryError full
          ? SourceErrors.outOfMemory(reads.get(0).table(), full)
          : TailraceException.of(failure);
    }
  }

  private static void voidRows(RowSink sink) {
    try {
      sink.restart();
    } catch (RuntimeException failure) {
      LoggerFactory.getLogger(SharedRead.class).debug("Dropping rows failed", failure);
    }
  }
}
