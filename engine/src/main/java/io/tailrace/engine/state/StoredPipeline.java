package io.tailrace.engine.state;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.TableName;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A {@link PipelineState} as it is stored in {@code state.json}. The components' names are the
 * format.
 */
record StoredPipeline(int formatVersion, @Nullable Cut cut, List<Entry> tables) {
  static final StoredFormat<StoredPipeline> FORMAT =
      new StoredFormat<>(StoredPipeline.class, List.of(StoredPosition::addCompleteThrough));

  record Cut(StoredPosition commit, Map<String, Long> versions) {}

  record LakeName(@Nullable String catalog, String schema, String table) {}

  record SourceName(String schema, String table) {}

  record Idle(Lsn after, StoredPosition through) {}

  record Entry(
      LakeName destination,
      SourceName source,
      int sourceObjectId,
      String loadId,
      @Nullable Idle idle,
      boolean settling,
      boolean refreshRequested,
      Instant tidiedAt) {

    static Entry of(PipelineState.Entry entry) {
      Destination table = entry.destination();
      PipelineState.Idle idle = entry.idle();
      return new Entry(
          new LakeName(table.catalog(), table.schema(), table.table()),
          new SourceName(entry.source().schema(), entry.source().table()),
          entry.sourceObjectId(),
          entry.loadId(),
          idle == null ? null : new Idle(idle.after(), StoredPosition.of(idle.through())),
          entry.settling(),
          entry.refreshRequested(),
          entry.expiredAt());
    }

    PipelineState.Entry load() {
      return new PipelineState.Entry(
          new Destination(destination.catalog(), destination.schema(), destination.table()),
          new TableName(source.schema(), source.table()),
          sourceObjectId,
          loadId,
          idle == null ? null : new PipelineState.Idle(idle.after(), idle.through().load()),
          settling,
          refreshRequested,
          tidiedAt);
    }
  }

  static StoredPipeline of(PipelineState state) {
    PipelineState.Cut cut = state.cut();
    return new StoredPipeline(
        FORMAT.version(),
        cut == null ? null : new Cut(StoredPosition.of(cut.position()), cut.versions()),
        state.tables().stream().map(Entry::of).toList());
  }

  PipelineState load() {
    return new PipelineState(
        cut == null ? null : new PipelineState.Cut(cut.commit().load(), cut.versions()),
        tables.stream().map(Entry::load).toList());
  }
}
