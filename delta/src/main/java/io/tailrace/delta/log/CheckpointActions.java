package io.tailrace.delta.log;

import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.defaults.internal.data.DefaultColumnarBatch;
import io.delta.kernel.defaults.internal.data.vector.DefaultGenericVector;
import io.delta.kernel.defaults.internal.data.vector.DefaultStructVector;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.DomainMetadata;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.actions.Protocol;
import io.delta.kernel.internal.actions.RemoveFile;
import io.delta.kernel.internal.actions.SetTransaction;
import io.delta.kernel.internal.replay.ActionWrapper;
import io.delta.kernel.types.BooleanType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import java.net.URI;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the actions of a checkpoint from those of the log, which it is shown newest first.
 * Kernel's own choice drops the removals of the checkpoint before, and statistics that it holds as
 * a struct.
 */
final class CheckpointActions {
  private static final StructType ADD =
      AddFile.FULL_SCHEMA.add("clusteringProvider", StringType.STRING);
  private static final StructType REMOVE =
      new StructType(
          RemoveFile.FULL_SCHEMA.fields().stream()
              .filter(field -> !Set.of("stats", "tags").contains(field.getName()))
              .toList());

  static final StructType SCHEMA =
      new StructType()
          .add("txn", SetTransaction.FULL_SCHEMA)
          .add("add", ADD)
          .add("remove", REMOVE)
          .add("metaData", Metadata.FULL_SCHEMA)
          .add("protocol", Protocol.FULL_SCHEMA)
          .add("domainMetadata", DomainMetadata.FULL_SCHEMA);

  private final long removedAfterMillis;
  private final Function<String, Map<String, String>> parsedStatistics;
  private final Map<String, Map<String, String>> statisticsByCheckpoint = new HashMap<>();

  /** What the commits so far have spoken of, which outdates all older actions on it. */
  private final Set<Object> decided = new HashSet<>();

  private long count;

  /**
   * Removals up to that time have expired.
   *
   * @param parsedStatistics for a checkpoint's file, the statistics by the paths of data files
   */
  CheckpointActions(
      long removedAfterMillis, Function<String, Map<String, String>> parsedStatistics) {
    this.removedAfterMillis = removedAfterMillis;
    this.parsedStatistics = parsedStatistics;
  }

  /** How many it has chosen. */
  long count() {
    return count;
  }

  FilteredColumnarBatch choose(ActionWrapper actions) {
    ColumnarBatch batch = actions.getColumnarBatch();
    Boolean[] chosen = new Boolean[batch.getSize()];
    Arrays.fill(chosen, false);
    for (int place = 0; place < SCHEMA.length(); place++) {
      String kind = SCHEMA.at(place).getName();
      ColumnVector action = batch.getColumnVector(place);
      for (int row = 0; row < chosen.length; row++) {
        if (!action.isNullAt(row)) {
          Object subject = subject(kind, action, row);
          boolean newest =
              actions.isFromCheckpoint() ? !decided.contains(subject) : decided.add(subject);
          chosen[row] = newest && lasts(kind, action, row);
          count += chosen[row] ? 1 : 0;
        }
      }
    }
    return new FilteredColumnarBatch(
        actions.isFromCheckpoint() ? withStatistics(batch, chosen, actions.getFilePath()) : batch,
        Optional.of(DefaultGenericVector.fromArray(BooleanType.BOOLEAN, chosen)));
  }

  private static Object subject(String kind, ColumnVector action, int row) {
    return switch (kind) {
      case "txn" -> List.of(kind, child(action, "appId").getString(row));
      case "domainMetadata" -> List.of(kind, child(action, "domain").getString(row));
      case "add", "remove" -> {
        URI path = URI.create(child(action, "path").getString(row));
        ColumnVector vector = child(action, "deletionVector");
        if (vector.isNullAt(row)) {
          yield path;
        }
        ColumnVector offset = child(vector, "offset");
        yield List.of(
            path,
            child(vector, "pathOrInlineDv").getString(row),
            offset.isNullAt(row) ? -1 : offset.getInt(row));
      }
      default -> kind;
    };
  }

  private boolean lasts(String kind, ColumnVector action, int row) {
    if (kind.equals("remove")) {
      ColumnVector time = child(action, "deletionTimestamp");
      return !time.isNullAt(row) && time.getLong(row) > removedAfterMillis;
    }
    return !kind.equals("domainMetadata") || !child(action, "removed").getBoolean(row);
  }

  private ColumnarBatch withStatistics(ColumnarBatch batch, Boolean[] chosen, String checkpoint) {
    ColumnVector add = batch.getColumnVector(SCHEMA.indexOf("add"));
    ColumnVector given = child(add, "stats");
    boolean[] absent = new boolean[chosen.length];
    @Nullable String[] statistics = new String[chosen.length];
    for (int row = 0; row < chosen.length; row++) {
      absent[row] = add.isNullAt(row);
      if (chosen[row] && !absent[row]) {
        statistics[row] =
            given.isNullAt(row)
                ? statisticsByCheckpoint
                    .computeIfAbsent(checkpoint, parsedStatistics)
                    .get(child(add, "path").getString(row))
                : given.getString(row);
      }
    }
    ColumnVector[] members =
        IntStream.range(0, ADD.length()).mapToObj(add::getChild).toArray(ColumnVector[]::new);
    members[ADD.indexOf("stats")] = DefaultGenericVector.fromArray(StringType.STRING, statistics);
    ColumnVector[] columns =
        IntStream.range(0, SCHEMA.length())
            .mapToObj(batch::getColumnVector)
            .toArray(ColumnVector[]::new);
    columns[SCHEMA.indexOf("add")] =
        new DefaultStructVector(chosen.length, ADD, Optional.of(absent), members);
    return new DefaultColumnarBatch(chosen.length, SCHEMA, columns);
  }

  private static ColumnVector child(ColumnVector struct, String name) {
    return struct.getChild(((StructType) struct.getDataType()).indexOf(name));
  }
}
