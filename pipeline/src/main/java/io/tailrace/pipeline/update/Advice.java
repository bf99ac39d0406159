package io.tailrace.pipeline.update;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.core.log.Retention;
import io.tailrace.core.schema.ColumnChoice;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.schema.TableDescription;
import io.tailrace.core.time.Durations;
import io.tailrace.sqlserver.SourceMetadata;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Warns of what will cost rows later, and of what the source does not capture. */
final class Advice {
  private final Context context;
  private final SecondInstances secondInstances;
  private final Set<Flow> nearRetention = new HashSet<>();
  private @Nullable Retention retention;

  Advice(Context context, Flows flows) {
    this.context = context;
    this.secondInstances = new SecondInstances(context, flows);
  }

  void onDescribed(Flow flow, TableDescription table) {
    ColumnChoice choice = context.choice(flow, table);
    if (!table.name().sameAs(flow.source(), context.server().caseSensitive())) {
      warn(
          flow,
          "TABLE_RENAMED",
          "%s is now named %s. Its changes still go to %s."
              .formatted(flow.source(), table.name(), flow.destination()));
    }
    if (table.partitioned()) {
      warn(
          flow,
          "TABLE_PARTITIONED",
          "%s is partitioned. CDC does not see a partition switch: after one, run with --full-refresh=%s."
              .formatted(table.name(), flow.source()));
    }
    for (SourceColumn column : table.columns()) {
      if (!choice.selects(column.name())) {
        continue;
      }
      if (column.computed()) {
        warn(
            flow,
            "COLUMN_COMPUTED",
            "Column %s of %s is computed, and CDC does not record its values, so it is left out."
                .formatted(column.name(), table.name()));
      } else if (column.type().isCodePageText()
          && !context.server().collation().equals(column.collation())) {
        warn(
            flow,
            "COLUMN_COLLATION",
            ("Column %s of %s has the collation %s, not the database's, so CDC itself can damage its"
                    + " non-ASCII text. An nvarchar column is safe.")
                .formatted(column.name(), table.name(), column.collation()));
      }
    }
  }

  /** The flow has no schema change in hand, so its capture instances may be tended. */
  void onUpToDate(Flow flow, TableDescription table) {
    secondInstances.tend(flow, table);
  }

  void onSchemaChange(Flow flow, String what) {
    Lsn position = flow.position.orElseThrow().lsn();
    context
        .events()
        .info(
            "schema_change",
            flow,
            "%s reached a schema change at LSN %s: %s"
                .formatted(flow.destination(), position, what),
            EventLog.details("lsn", position, "change", what));
  }

  void onPosition(Flow flow, Position position, Position head) {
    // The setting costs a round trip, which a table that is nearly current does not need.
    if (!Retention.SHORTEST.isNear(position, head) || nearRetention.contains(flow)) {
      return;
    }
    if (retention == null) {
      retention = context.askCatalog(SourceMetadata::retention).orElse(Retention.SERVER_DEFAULT);
    }
    if (retention.isNear(position, head)) {
      nearRetention.add(flow);
      warn(
          flow,
          "RETENTION_NEAR",
          ("%s is %s behind, and the CDC retention is taken to be %s. If cleanup passes it, it needs"
                  + " a full refresh: update more often, or raise the retention.")
              .formatted(
                  flow.source(),
                  Durations.format(
                      Duration.between(position.time(), head.time())
                          .truncatedTo(ChronoUnit.SECONDS)),
                  Durations.format(retention.kept())));
    }
  }

  private void warn(Flow flow, String code, String message) {
    context.events().warn(flow, code, message);
  }
}
