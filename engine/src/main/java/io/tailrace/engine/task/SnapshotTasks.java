package io.tailrace.engine.task;

import io.tailrace.core.apply.ApplyErrors;
import io.tailrace.core.apply.RowKind;
import io.tailrace.core.model.HashKey;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.RowSink;
import io.tailrace.core.spi.SnapshotRead;
import io.tailrace.core.spi.SnapshotSource;
import io.tailrace.core.spi.SnapshotSplit;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.engine.spill.RunWriter;
import io.tailrace.engine.spill.SortedRun;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tasks that read a source table. */
public final class SnapshotTasks {
  private SnapshotTasks() {}

  public record Rows(SnapshotRead read, List<SortedRun> runs) implements Serializable {}

  public record FindBounds(
      SnapshotSource source,
      SnapshotSplit region,
      long rowsEach,
      int count,
      TableLayout layout,
      @Nullable HashKey hashKey)
      implements Task<List<List<String>>>, Serializable {
    @Override
    public List<List<String>> run(TaskContext context) {
      BoundCipher cipher = BoundCipher.of(layout, hashKey);
      return context
          .source()
          .splitSnapshot(source, cipher.decrypt(region), rowsEach, count, context.cancellation())
          .stream()
          .map(cipher::encrypt)
          .toList();
    }
  }

  public record Read(
      SnapshotSource source,
      SnapshotSplit split,
      boolean allowTableLock,
      TableLayout layout,
      @Nullable HashKey hashKey,
      String folder)
      implements Task<Rows>, Serializable {
    @Override
    public Rows run(TaskContext context) {
      try (RunWriter runs = new RunWriter(RowKind.SNAPSHOT, layout, folder, context)) {
        RowSink sink = HashingSink.ofSnapshot(layout, hashKey, runs);
        SnapshotSplit plain = BoundCipher.of(layout, hashKey).decrypt(split);
        SnapshotRead read =
            layout.hasKey()
                ? context.source().readSnapshot(source, plain, sink, context.cancellation())
                : context
                    .source()
                    .readKeyless(source, allowTableLock, sink, context.cancellation());
        return new Rows(read, runs.finish());
      }
    }
  }

  /**
   * Asks the source what a snapshot's rows cannot show.
   *
   * @param uniqueKey a key that no index backs, or nothing. In the overlap, a second row for a key
   *     looks like a replayed insert.
   * @param forHiddenRows whether the snapshot found fewer rows than can be taken on trust
   */
  public record Check(SnapshotSource source, List<String> uniqueKey, boolean forHiddenRows)
      implements Task<Boolean>, Serializable {

    @Override
    public Boolean run(TaskContext context) {
      if (forHiddenRows) {
        context.source().requireAllRows(source, context.cancellation());
      }
      if (!uniqueKey.isEmpty()
          && context.source().hasDuplicates(source, uniqueKey, context.cancellation())) {
        throw ApplyErrors.keyNotUnique(source.table(), uniqueKey);
      }
      return true;
    }
  }
}
