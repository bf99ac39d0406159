package io.tailrace.pipeline.state;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.model.TableName;
import io.tailrace.core.spi.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The small record beside the event log. Losing it loses no row: every table holds its own
 * position.
 *
 * @param cut the last completed one
 */
public record PipelineState(int formatVersion, @Nullable Cut cut, List<Entry> tables) {
  public static final PipelineState EMPTY = new PipelineState(Json.FORMAT_VERSION, null, List.of());

  /** A commit, and by folder the versions of the tables that are exactly at it. */
  public record Cut(Position commit, Map<String, Long> versions) {}

  /**
   * One destination table.
   *
   * @param source the source table's name when it was first selected
   * @param loadId the load of the table that the rest is about, so that a refresh is done only once
   * @param tidiedAt when its expired files were last removed
   */
  public record Entry(
      Destination destination,
      TableName source,
      int sourceObjectId,
      String loadId,
      @Nullable Idle idle,
      boolean settling,
      boolean refreshRequested,
      Instant tidiedAt) {

    /** How far the table is current: at its own position, or later if it has been idle since. */
    public Position position(TableState table) {
      return idle != null
              && loadId.equals(table.loadId())
              && idle.after().equals(table.position().lsn())
          ? idle.through()
          : table.position();
    }

    public boolean awaitsRefresh(TableState table) {
      return refreshRequested && loadId.equals(table.loadId());
    }
  }

  /** The table had no changes after one LSN, up to a later commit. */
  public record Idle(Lsn after, Position through) {}

  public static PipelineState read(PipelineSpec pipeline, Storage storage) {
    try {
      return storage
          .read(path(pipeline))
          .map(
              bytes ->
                  Json.read(
                      new String(bytes, StandardCharsets.UTF_8),
                      PipelineState.class,
                      "The pipeline state " + storage.location(path(pipeline)),
                      "Remove that file and run again: each table holds its own position."))
          .orElse(EMPTY);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** The same after a commit that left a table's position as it was. */
  public PipelineState afterRepair(Destination table, TableState state, long version) {
    boolean settling = state.isSettlingAt(state.position());
    Cut kept = cut;
    if (cut != null) {
      Map<String, Long> versions = new TreeMap<>(cut.versions());
      versions.remove(table.folder());
      if (!settling && cut.commit().lsn().equals(state.position().lsn())) {
        versions.put(table.folder(), version);
      }
      kept = new Cut(cut.commit(), versions);
    }
    return new PipelineState(
        formatVersion,
        kept,
        tables.stream()
            .map(
                entry ->
                    entry.destination().equals(table)
                        ? new Entry(
                            table,
                            entry.source(),
                            entry.sourceObjectId(),
                            entry.loadId(),
                            null,
                            settling,
                            entry.refreshRequested(),
                            entry.tidiedAt())
                        : entry)
            .toList());
  }

  public void write(PipelineSpec pipeline, Storage storage) {
    try {
      storage.replace(path(pipeline), Json.writeStored(this).getBytes(StandardCharsets.UTF_8));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static String path(PipelineSpec pipeline) {
    return pipeline.stateFolder() + "/state.json";
  }
}
