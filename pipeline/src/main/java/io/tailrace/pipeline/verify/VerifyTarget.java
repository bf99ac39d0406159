package io.tailrace.pipeline.verify;

import io.tailrace.core.apply.Overlap;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.schema.TableDescription;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.select.Selected;
import io.tailrace.core.spi.DataFile;
import io.tailrace.delta.DataFileReader;
import io.tailrace.delta.DeltaSnapshot;
import io.tailrace.pipeline.state.TableState;
import io.tailrace.pipeline.update.Rehearsal;
import io.tailrace.pipeline.update.TableReport;
import io.tailrace.pipeline.work.Work;
import io.tailrace.sqlserver.ServerInfo;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A table that can be compared, as it was when the verification began.
 *
 * @param position how far it is current, which for an idle table is past its last commit
 * @param compared its layout as type 1, in which its current rows meet the source's
 */
record VerifyTarget(
    Selected flow,
    DeltaSnapshot delta,
    TableState stored,
    Position position,
    TableDescription description,
    ServerInfo server,
    TableLayout compared) {

  /** It throws if the table is not ready, or cannot go on from its position. */
  static VerifyTarget of(Rehearsal.Table table, ServerInfo server) {
    Selected flow = table.selected();
    if (table.report().error().isPresent()) {
      throw table.report().error().get();
    }
    if (table.report().state() == TableReport.State.SNAPSHOTTING) {
      throw VerifyErrors.notReady(flow, "it waits for a snapshot");
    }
    if (table.waitingFor().isPresent()) {
      throw VerifyErrors.notReady(flow, "it waits for " + table.waitingFor().get());
    }
    TableState stored = table.stored().orElseThrow();
    TableState followed = table.followed().orElseThrow();
    if (table.description().isEmpty()
        || !followed.layout().equals(stored.layout())
        || !followed.instance().equals(stored.instance())) {
      throw VerifyErrors.notReady(flow, "the source's schema has changed");
    }
    TableLayout compared = stored.layout().ofCurrentRows();
    if (compared.identity().isEmpty()) {
      throw VerifyErrors.nothingComparable(flow);
    }
    return new VerifyTarget(
        flow,
        table.delta().orElseThrow(),
        stored,
        table.report().position().orElseThrow(),
        table.description().get(),
        server,
        compared);
  }

  ScdType mode() {
    return stored.layout().scdType();
  }

  /** Present while the table is settling. */
  Optional<Overlap> overlap() {
    return Optional.ofNullable(stored.overlap()).filter(unused -> stored.isSettlingAt(position));
  }

  /** The state of a further commit at the same position. */
  TableState next(TableLayout layout, Instant now) {
    return stored.next(stored.instance(), layout, position, server.identity().orElse(null), now);
  }

  Work.Table table(String workFolder) {
    return new Work.Table(
        flow.source(),
        flow.destination().folder(),
        workFolder,
        Optional.of(delta),
        Optional.of(stored),
        flow.configuration().tableProperties());
  }

  /** Reads some columns of a data file, in batches that end with the rows' places. */
  void read(Workbench bench, DataFile file, List<Integer> columns, Consumer<ColumnBatch> sink) {
    try (DataFileReader reader =
        DataFileReader.open(
            bench.lake, flow.destination().folder(), delta.schema(), file, columns)) {
      for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
        bench.scratch.cancellation().check();
        sink.accept(batch);
      }
    }
  }
}
