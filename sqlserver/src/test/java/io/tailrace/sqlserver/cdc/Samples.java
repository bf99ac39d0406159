package io.tailrace.sqlserver.cdc;

import io.tailrace.core.apply.Overlap;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.DatabaseIdentity;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.Bookmark;
import io.tailrace.sqlserver.Platform;
import io.tailrace.sqlserver.ServerInfo;
import io.tailrace.sqlserver.schema.CaptureInstance;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Small values for tests of the rules. An LSN is one number, and commits are a second apart. */
final class Samples {
  private static final LocalDateTime START = LocalDateTime.of(2026, 1, 1, 0, 0);

  static final TableName NAME = new TableName("dbo", "t");
  static final String PLACE = "shop at db1";
  static final int TABLE_ID = 100;
  static final DatabaseIdentity FORK = new DatabaseIdentity("database", "fork");
  static final DatabaseIdentity OTHER_FORK = new DatabaseIdentity("database", "other");
  static final ServerInfo SERVER = server(Optional.of(FORK));

  private Samples() {}

  static ServerInfo server(Optional<DatabaseIdentity> identity) {
    return new ServerInfo(
        "shop",
        "reader",
        "Latin1_General_CI_AS",
        true,
        false,
        false,
        START.atOffset(ZoneOffset.UTC),
        Optional.empty(),
        identity,
        Platform.SQL_SERVER);
  }

  static Lsn lsn(long number) {
    return new Lsn(0, (short) number);
  }

  static LocalDateTime time(long number) {
    return START.plusSeconds(number);
  }

  static Position commit(long number) {
    return new Position(lsn(number), time(number).toInstant(ZoneOffset.UTC), time(number));
  }

  static CaptureInstance instance(String name, int start) {
    return instance(name, start, NAME, TABLE_ID);
  }

  static CaptureInstance instance(String name, int start, TableName table, int tableId) {
    return new CaptureInstance(
        name, table, 1000 + start, tableId, lsn(start), time(start), null, null, null);
  }

  static CaptureInstance withStart(CaptureInstance one, @Nullable Lsn start) {
    return new CaptureInstance(
        one.name(),
        one.source(),
        one.objectId(),
        one.sourceObjectId(),
        start,
        one.created(),
        null,
        null,
        null);
  }

  static Bookmark bookmark(CaptureInstance instance, Position position) {
    return bookmark(instance, position, null);
  }

  static Bookmark bookmark(CaptureInstance instance, Position position, @Nullable Overlap overlap) {
    return new Bookmark(
        ActiveInstance.of(instance).origin(SERVER, PLACE, null),
        position,
        new TableLayout(ScdType.SCD_TYPE_1, List.of(), List.of(), false, false),
        Lsn.ZERO,
        overlap,
        null);
  }
}
