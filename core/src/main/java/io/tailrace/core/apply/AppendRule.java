package io.tailrace.core.apply;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.core.rows.Values;
import io.tailrace.core.rows.Vector;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** {@code APPEND_ONLY}: every row once, with its place in the log. */
final class AppendRule implements Rule {
  private static final int CAPTURE_INSTANCE = 0;
  private static final int START_LSN = 1;
  private static final int SEQUENCE = 2;
  private static final int OPERATION = 3;
  private static final int COMMAND_ID = 4;
  private static final int COMMIT_TIME = 5;

  private final ApplyPlan plan;
  private final Output output;
  private final byte[] captureInstance;
  private final byte[] lsnText = new byte[Lsn.TEXT_BYTES];
  private byte @Nullable [] snapshotLsn;

  AppendRule(ApplyPlan plan, Output output) {
    this.plan = plan;
    this.output = output;
    this.captureInstance = plan.captureInstance().getBytes(StandardCharsets.UTF_8);
  }

  @Override
  public void stored(Row row) {
    output.keep(row);
  }

  @Override
  public void snapshot(Row row) {
    Position start = plan.snapshotStart();
    if (snapshotLsn == null) {
      snapshotLsn = start.lsn().toString().getBytes(StandardCharsets.UTF_8);
    }
    output.extra(START_LSN).addBytes(snapshotLsn);
    output.extra(SEQUENCE).addNull();
    output.extra(OPERATION).addLong(Changes.SNAPSHOT);
    output.extra(COMMAND_ID).addNull();
    output.extra(COMMIT_TIME).addLong(Values.micros(start.time()));
    add(row);
  }

  @Override
  public void change(Row row) {
    // With no key a reader could not tell a repeat from a second, identical row.
    if (plan.snapshotHolds(row)) {
      return;
    }
    addLsn(START_LSN, row, Changes.COMMIT_LSN);
    addLsn(SEQUENCE, row, Changes.SEQUENCE);
    output.extra(OPERATION).add(row.extra(Changes.OPERATION), row.index());
    output.extra(COMMAND_ID).add(row.extra(Changes.COMMAND_ID), row.index());
    output.extra(COMMIT_TIME).addLong(row.commitMicros());
    add(row);
  }

  @Override
  public void endKey() {}

  private void addLsn(int column, Row row, int changeColumn) {
    Vector lsns = row.extra(changeColumn);
    Lsn.spell(lsns.bytes(), lsns.start(row.index()), lsnText);
    output.extra(column).addBytes(lsnText);
  }

  private void add(Row row) {
    output.extra(CAPTURE_INSTANCE).addBytes(captureInstance);
    output.put(null, row);
    output.count(1, 0);
  }
}
