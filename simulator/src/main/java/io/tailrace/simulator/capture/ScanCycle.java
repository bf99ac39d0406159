package io.tailrace.simulator.capture;

import io.tailrace.simulator.engine.catalog.Server;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.CommittedTransaction;
import io.tailrace.simulator.storage.LogRecord;
import io.tailrace.simulator.storage.Lsn;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.TableWriter;
import io.tailrace.simulator.value.Conversions;
import io.tailrace.simulator.value.Converter;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Captures some transactions. All that it writes commits at once, so readers see one cut. */
final class ScanCycle {
  /** What a cycle captured. The LSN and the time are those of its last entry. */
  record Outcome(
      int transactionCount,
      long changeCount,
      int ddlCount,
      long firstLsn,
      long lastLsn,
      Instant lastCommit) {}

  /** An instance, with its change table once a change has needed it. */
  private final class Target {
    final Instance instance;
    @Nullable ChangeRows rows;
    @Nullable TableWriter writer;

    Target(Instance instance) {
      this.instance = instance;
    }

    boolean write(LogRecord.RowChange change, byte[] commitLsn, int commandId) {
      if (rows == null || writer == null || !rows.fits(change)) {
        finish();
        Table table = metadata.changeTable(instance);
        writer = metadata.transaction().write(table, Set.of());
        rows =
            new ChangeRows(
                metadata.columns(instance),
                change.definition(),
                table.definition(),
                metadata.database().collation(),
                server.options().variations());
      }
      return rows.write(asLogged(change), commitLsn, commandId, writer::insert);
    }

    void finish() {
      if (writer != null) {
        writer.finish();
        writer = null;
      }
    }
  }

  private final Server server;
  private final Metadata metadata;
  private final UnwrittenDefaults unwritten;
  private final Map<Integer, List<Target>> targetsBySource = new HashMap<>();
  private long changeCount;
  private int ddlCount;

  ScanCycle(Server server, Metadata metadata, UnwrittenDefaults unwritten) {
    this.unwritten = unwritten;
    this.server = server;
    this.metadata = metadata;
    for (Instance instance : metadata.instances()) {
      targetsBySource
          .computeIfAbsent(instance.sourceId(), unused -> new ArrayList<>())
          .add(new Target(instance));
    }
  }

  /** Empty if no transaction left anything to capture. */
  Optional<Outcome> capture(List<CommittedTransaction> transactions) {
    List<CommittedTransaction> captured = new ArrayList<>();
    for (CommittedTransaction transaction : transactions) {
      if (capture(transaction)) {
        captured.add(transaction);
      }
    }
    targetsBySource.values().forEach(targets -> targets.forEach(Target::finish));
    // Last, because whoever asks for the max LSN waits from here until the commit.
    for (CommittedTransaction transaction : captured) {
      metadata.insert(
          CdcTable.LSN_TIME_MAPPING,
          Lsn.bytes(transaction.commitLsn()),
          server.localTime(transaction.beginTime()),
          server.localTime(transaction.commitTime()),
          Arrays.copyOfRange(ByteBuffer.allocate(8).putLong(transaction.beginLsn()).array(), 2, 8),
          Lsn.bytes(transaction.beginLsn()));
    }
    if (captured.isEmpty()) {
      return Optional.empty();
    }
    CommittedTransaction last = captured.get(captured.size() - 1);
    return Optional.of(
        new Outcome(
            captured.size(),
            changeCount,
            ddlCount,
            captured.get(0).beginLsn(),
            last.commitLsn(),
            last.commitTime()));
  }

  private boolean capture(CommittedTransaction transaction) {
    byte[] commitLsn = Lsn.bytes(transaction.commitLsn());
    int commandId = 0;
    boolean noted = false;
    for (LogRecord entry : transaction.records()) {
      if (entry instanceof LogRecord.RowChange change) {
        for (Target target : targets(change.objectId())) {
          if (target.instance.covers(commitLsn) && target.write(change, commitLsn, commandId + 1)) {
            commandId++;
          }
        }
      } else if (entry instanceof LogRecord.Note note) {
        noted = true;
        if (note.content() instanceof Notes.Altered altered) {
          ddlCount++;
          for (Target target : targets(altered.sourceId())) {
            if (target.instance.covers(commitLsn)) {
              target.finish();
              record(target.instance, altered, commitLsn, transaction.commitTime());
            }
          }
        }
      }
    }
    changeCount += commandId;
    return noted || commandId > 0;
  }

  private LogRecord.RowChange asLogged(LogRecord.RowChange change) {
    @Nullable Object[] before = change.before();
    if (before == null) {
      return change;
    }
    return new LogRecord.RowChange(
        change.lsn(),
        change.objectId(),
        change.definition(),
        unwritten.logged(before, change.definition()),
        change.after());
  }

  private List<Target> targets(int sourceId) {
    return targetsBySource.getOrDefault(sourceId, List.of());
  }

  private void record(Instance instance, Notes.Altered ddl, byte[] commitLsn, Instant time) {
    Column retyped = ddl.retyped();
    boolean required = false;
    for (Instance.Captured column : metadata.columns(instance)) {
      if (retyped != null && column.columnId() == retyped.id()) {
        retype(instance, column, ChangeRows.capturedType(retyped, server.options().variations()));
        required = true;
      }
    }
    metadata.insert(
        CdcTable.DDL_HISTORY,
        instance.sourceId(),
        instance.objectId(),
        required,
        ddl.command(),
        commitLsn,
        server.localTime(time).truncatedTo(ChronoUnit.MINUTES));
  }

  /** Converts the rows that are already there. One that does not fit fails the scan. */
  private void retype(Instance instance, Instance.Captured captured, SqlType type) {
    Table table = metadata.changeTable(instance);
    int position = captured.position();
    List<Column> columns = new ArrayList<>(table.definition().columns());
    Converter converter =
        Conversions.forColumn(
            columns.get(position).type(),
            type,
            cut ->
                new SqlError(
                    2628,
                    ("String or binary data would be truncated in table '%s.%s', column '%s'."
                            + " Truncated value: '%s'.")
                        .formatted(
                            table.database().name(), table.qualifiedName(), captured.name(), cut)));
    columns.set(position, columns.get(position).withType(type, true, null));
    table.rebuild(
        metadata.transaction(),
        table.definition().withColumns(columns),
        row -> {
          @Nullable Object[] converted = row.clone();
          converted[position] = converter.convert(row[position]);
          return converted;
        },
        index -> row -> true);
    metadata.update(
        CdcTable.CAPTURED_COLUMNS,
        instance,
        row -> Objects.equals(row[4], captured.ordinal()),
        3,
        type.kind().sqlName());
  }
}
