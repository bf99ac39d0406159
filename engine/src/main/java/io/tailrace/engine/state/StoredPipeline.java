package io.tailrace.engine.state;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.ReplicationMethod;
import io.tailrace.core.model.SourceId;
import io.tailrace.core.model.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A {@link PipelineState} as it is stored in {@code state.json}. The components' names are the
 * format.
 */
record StoredPipeline(int formatVersion, List<Cut> cuts, List<Entry> tables) {
  static final StoredFormat<StoredPipeline> FORMAT =
      new StoredFormat<>(StoredPipeline.class, List.of(StoredPipeline::toVersion2));

  private static void toVersion2(ObjectNode state) {
    StoredPosition.addCompleteThrough(state);
    JsonNode cut = state.remove("cut");
    ArrayNode cuts = state.putArray("cuts");
    if (cut instanceof ObjectNode only) {
      cuts.add(only.put("database", "").put("method", "CDC"));
    }
    for (JsonNode table : state.path("tables")) {
      ((ObjectNode) table).put("method", "CDC").withObjectProperty("source").put("database", "");
    }
  }

  record Cut(
      String database,
      ReplicationMethod method,
      StoredPosition commit,
      Map<String, Long> versions) {}

  record LakeName(@Nullable String catalog, String schema, String table) {}

  record SourceName(String database, String schema, String table) {}

  record Idle(Lsn after, StoredPosition through) {}

  record Entry(
      LakeName destination,
      SourceName source,
      int sourceObjectId,
      ReplicationMethod method,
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
          new SourceName(
              entry.source().database(), entry.source().schema(), entry.source().table()),
          entry.sourceObjectId(),
          entry.method(),
          entry.loadId(),
          idle == null ? null : new Idle(idle.after(), StoredPosition.of(idle.through())),
          entry.settling(),
          entry.refreshRequested(),
          entry.expiredAt());
    }

    PipelineState.Entry load() {
      return new PipelineState.Entry(
          new Destination(destination.catalog(), destination.schema(), destination.table()),
          new TableName(source.database(), source.schema(), source.table()),
          sourceObjectId,
          method,
          loadId,
          idle == null ? null : new PipelineState.Idle(idle.after(), idle.through().load()),
          settling,
          refreshRequested,
          tidiedAt);
    }
  }

  static StoredPipeline of(PipelineState state) {
    List<Cut> cuts = new ArrayList<>();
    state
        .cuts()
        .forEach(
            (source, cut) ->
                cuts.add(
                    new Cut(
                        source.database(),
                        source.method(),
                        StoredPosition.of(cut.position()),
                        cut.versions())));
    return new StoredPipeline(
        FORMAT.version(), cuts, state.tables().stream().map(Entry::of).toList());
  }

  PipelineState load() {
    Map<SourceId, PipelineState.Cut> bySource = new LinkedHashMap<>();
    cuts.forEach(
        cut ->
            bySource.put(
                new SourceId(cut.database(), cut.method(), Duration.ZERO),
                new PipelineState.Cut(cut.commit().load(), cut.versions())));
    return new PipelineState(bySource, tables.stream().map(Entry::load).toList());
  }
}
