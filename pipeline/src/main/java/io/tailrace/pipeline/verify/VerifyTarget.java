package io.tailrace.pipeline.verify;

import io.tailrace.core.apply.Overlap;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.ReplicationMethod;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.select.Selected;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.Origin;
import io.tailrace.core.spi.SourceTable;
import io.tailrace.core.spi.TableStore;
import io.tailrace.engine.job.JobTable;
import io.tailrace.engine.state.LoadedTable;
import io.tailrace.engine.state.TableState;
import io.tailrace.engine.table.Table;
import io.tailrace.sqlserver.SqlSource;
import io.tailrace.sqlserver.schema.ColumnChoice;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * A table that can be compared, as it was when the verification began.
 *
 * @param compared its layout as type 1, in which its current rows meet the source's
 */
record VerifyTarget(
    Selected flow,
    LoadedTable loaded,
    SourceTable sourceTable,
    SqlSource source,
    TableLayout compared) {

  /** It throws if the table is not ready, or cannot go on from its position. */
  static VerifyTarget of(Table table, SqlSource source) {
    Selected flow = table.settings().selected();
    if (table.failure().isPresent()) {
      throw table.failure().get();
    }
    if (table.needsSnapshot()) {
      throw VerifyErrors.notReady(flow, "it waits for a snapshot");
    }
    if (table.awaited().isPresent()) {
      throw VerifyErrors.notReady(flow, "it waits for " + table.awaited().get());
    }
    TableState stored = table.loaded().orElseThrow().state();
    TableState followed = table.followed().orElseThrow();
    if (table.source().isEmpty()
        || !followed.layout().equals(stored.layout())
        || !followed.origin().hasSameFeed(stored.origin())) {
      throw VerifyErrors.notReady(flow, "the source's schema has changed");
    }
    TableLayout compared = stored.layout().ofCurrentRows(stored.origin().method());
    if (compared.identity().isEmpty()) {
      throw VerifyErrors.nothingComparable(flow);
    }
    return new VerifyTarget(flow, table.loaded().get(), table.source().get(), source, compared);
  }

  List<SkippedColumn> skipped() {
    return SkippedColumn.of(
        new ColumnChoice(
            source.description(flow.destination()).orElseThrow(),
            flow.configuration(),
            source.server().caseSensitive()),
        compared);
  }

  ReplicationMethod method() {
    return stored().origin().method();
  }

  TableState stored() {
    return loaded.state();
  }

  /** How far it is current, which for an idle table is past its last commit. */
  Position position() {
    return loaded.position();
  }

  /** Whether updates refuse it until it is repaired, even if no row differs. */
  boolean isModified() {
    return loaded.audited().isModified(flow.configuration());
  }

  boolean isOnReplica() {
    return source.server().readOnly();
  }

  ScdType mode() {
    return stored().layout().scdType();
  }

  /** Present while the table is settling. */
  Optional<Overlap> overlap() {
    return Optional.ofNullable(stored().overlap()).filter(unused -> loaded.isSettling());
  }

  /** The state of a further commit at the same position. */
  TableState next(TableLayout layout, Instant now) {
    Origin old = stored().origin();
    Origin origin = old.with(old.state(), source.server().identity().orElse(null));
    return stored().next(UUID.randomUUID().toString(), origin, layout, position(), now);
  }

  JobTable table(String workFolder) {
    return new JobTable(flow, stored().pipeline(), workFolder);
  }

  /** Reads some columns of a data file, in batches that end with the rows' places. */
  void read(Scratch scratch, DataFile file, List<Integer> columns, Consumer<ColumnBatch> sink) {
    TableStore lake = scratch.inLake().context().tables();
    try (TableStore.FileReader reader =
        lake.read(
            flow.destination().folder(),
            loaded.snapshot().schema(),
            file,
            columns,
            new TableStore.AllRows())) {
      for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
        scratch.cancellation().check();
        sink.accept(batch);
      }
    }
  }
}
