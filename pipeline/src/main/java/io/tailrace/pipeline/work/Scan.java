package io.tailrace.pipeline.work;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.tailrace.core.apply.Overlap;
import io.tailrace.core.log.Position;
import io.tailrace.core.log.ThroughputEstimate;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.SnapshotRead;
import io.tailrace.core.spi.SnapshotSource;
import io.tailrace.core.spi.SnapshotSplit;
import io.tailrace.pipeline.run.Run;
import io.tailrace.sqlserver.SnapshotReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The progress of reading one snapshot. Its fields are stored with staged work. */
public final class Scan {
  /** The columns whose values the chunks' bounds are. */
  private final List<SourceColumn> chunkKey;

  /** The parts of the table that are not read yet, and not yet cut to size. */
  private final List<SnapshotSplit> regions = new ArrayList<>(List.of(SnapshotSplit.WHOLE));

  private final List<SnapshotSplit> chunks = new ArrayList<>();
  final List<Run> runs = new ArrayList<>();
  private long rows;
  private Instant lastRead = Instant.EPOCH;
  private @Nullable Instant heldThrough;
  private boolean keyChecked;
  private ThroughputEstimate pace = ThroughputEstimate.UNKNOWN;

  /**
   * The table as the catalog shows it now.
   *
   * @param onRows told of each chunk's rows
   */
  public record Subject(
      SnapshotSource source, long estimatedRows, boolean allowTableLock, LongConsumer onRows) {}

  @JsonCreator
  Scan(@JsonProperty("chunk_key") List<SourceColumn> chunkKey) {
    this.chunkKey = chunkKey;
  }

  public List<SourceColumn> chunkKey() {
    return chunkKey;
  }

  public long rows() {
    return rows;
  }

  public List<Run> runs() {
    return runs;
  }

  boolean isDone(TableLayout layout) {
    return regions.isEmpty()
        && chunks.isEmpty()
        && (keyChecked || layout.keyIsUnique() || !layout.hasKey());
  }

  Overlap overlap(Position start) {
    return new Overlap(start, lastRead, heldThrough);
  }

  /** The chunks that were under way may be too large for an update, so they are cut again. */
  void interrupted() {
    if (!chunks.isEmpty() || !regions.isEmpty()) {
      pace = pace.slower();
      regions.addAll(0, chunks);
      chunks.clear();
    }
  }

  List<Step<?>> steps(Subject subject, TableLayout layout, String folder, Allowance allowance) {
    SnapshotSource source = subject.source();
    long mostRows = allowance.readRows(pace);
    if (chunks.isEmpty() && !regions.isEmpty()) {
      long left = Math.max(subject.estimatedRows() - rows, 0);
      long share = Math.max(allowance.tuning().floorRows(), left / allowance.parallelism() + 1);
      // Once the estimate is used up it was wrong, and says nothing about what is left.
      long rowsEach = left == 0 && rows > 0 ? mostRows : Math.min(mostRows, share);
      boolean small = rows == 0 && left < rowsEach && pace.equals(ThroughputEstimate.UNKNOWN);
      if (layout.hasKey() && SnapshotReader.canSplitBy(source.chunkKey()) && !small) {
        return List.of(findBounds(source, rowsEach, allowance.parallelism()));
      }
      chunks.add(regions.remove(0));
    }
    if (chunks.isEmpty()) {
      return List.of(
          new Step<>(
              new SnapshotTasks.RequireUniqueKey(source, layout),
              (unique, took) -> keyChecked = true));
    }
    List<Step<?>> steps = new ArrayList<>();
    for (SnapshotSplit chunk : chunks) {
      steps.add(
          new Step<>(
              new SnapshotTasks.Read(source, chunk, subject.allowTableLock(), layout, folder),
              (result, took) -> {
                SnapshotRead read = result.read();
                chunks.remove(chunk);
                runs.addAll(result.runs());
                rows += read.rows();
                lastRead = Collections.max(List.of(lastRead, read.lastRead()));
                heldThrough = read.heldThrough();
                pace = pace.after(read.rows(), took, 2 * read.rows() >= mostRows);
                subject.onRows().accept(read.rows());
              }));
    }
    return steps;
  }

  private Step<?> findBounds(SnapshotSource source, long rowsEach, int count) {
    SnapshotSplit region = regions.get(0);
    return new Step<>(
        new SnapshotTasks.FindBounds(source, region, rowsEach, count),
        (bounds, took) -> {
          regions.remove(0);
          List<String> after = region.after();
          for (List<String> bound : bounds.values().stream().distinct().toList()) {
            chunks.add(new SnapshotSplit(after, bound));
            after = bound;
          }
          if (!after.isEmpty() && after.equals(region.through())) {
            return;
          }
          SnapshotSplit rest = new SnapshotSplit(after, region.through());
          if (bounds.values().size() < count) {
            chunks.add(rest);
          } else {
            regions.add(0, rest);
          }
        });
  }
}
