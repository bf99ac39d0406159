package io.tailrace.sqlserver.cdc;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.LsnRange;
import io.tailrace.core.log.Position;
import io.tailrace.sqlserver.Poll;
import io.tailrace.sqlserver.schema.CaptureInstance;
import io.tailrace.sqlserver.schema.Ddl;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * One poll of a table's instances from a position, for a reader that stores no origin and so reads
 * across a switch of instances in one batch.
 *
 * @param tables for each instance that holds anything after the position
 */
public record LogView(
    Lsn position,
    Optional<Position> head,
    TableInstances instances,
    Map<CaptureInstance, Poll.Table> tables) {

  /** What a poll must ask. */
  public static List<Poll.Target> targets(Lsn position, TableInstances instances) {
    return piecesAfter(position, instances).stream().map(LogView::target).toList();
  }

  /**
   * Reads a poll that has details.
   *
   * @param asked the instances that gave its targets
   * @param listed those that it found after it had counted
   * @return empty if the changes were not counted in the instances that hold them
   */
  public static Optional<LogView> from(
      Lsn position, TableInstances asked, TableInstances listed, Poll poll) {
    List<TableInstances.Piece> due = piecesAfter(position, listed);
    if (!outline(due).equals(outline(piecesAfter(position, asked)))) {
      return Optional.empty();
    }
    Map<CaptureInstance, Poll.Table> tables = new LinkedHashMap<>();
    for (TableInstances.Piece piece : due) {
      tables.put(piece.instance(), poll.details().orElseThrow().tables().get(target(piece)));
    }
    return Optional.of(new LogView(position, poll.head(), listed, tables));
  }

  public Poll.Table of(CaptureInstance instance) {
    return Objects.requireNonNull(tables.get(instance), instance.name());
  }

  /** DDL past a batch counts too, since the server retypes the whole change table. */
  public SchemaVersion version(CaptureInstance instance) {
    return SchemaVersion.of(instance, of(instance).ddl());
  }

  /** The end of the last whole commit within the row limit, if that is short of the head. */
  public Optional<Position> rowLimit() {
    return tables.values().stream()
        .flatMap(table -> table.backlog().limit().stream())
        .reduce(Position::earlier);
  }

  /** The statements in a batch. One that both instances record counts once. */
  public List<Ddl> ddl(LsnRange batch) {
    Map<List<Object>, Ddl> distinct = new LinkedHashMap<>();
    tables.values().stream()
        .flatMap(table -> table.ddl().stream())
        .filter(ddl -> ddl.lsn().isAfter(batch.after()) && !ddl.lsn().isAfter(batch.through()))
        .sorted(Comparator.comparing(Ddl::lsn))
        .forEach(ddl -> distinct.putIfAbsent(List.of(ddl.lsn(), ddl.command()), ddl));
    return List.copyOf(distinct.values());
  }

  /**
   * Whether the log has come to the position, and lacks the commit that was there.
   *
   * @param isItsTime tells that commit's time, on the server's clock
   */
  public boolean isAnotherLog(Predicate<LocalDateTime> isItsTime) {
    CaptureInstance current = instances.holding(position);
    return !Continuity.endsBefore(position, head)
        && Continuity.isAnotherCommit(position, isItsTime, current, of(current));
  }

  private static List<TableInstances.Piece> piecesAfter(Lsn position, TableInstances instances) {
    return instances.pieces(new LsnRange(position, Lsn.ZERO.previous()));
  }

  private static Poll.Target target(TableInstances.Piece piece) {
    return new Poll.Target(
        piece.instance().name(), new Position(piece.range().after(), Instant.EPOCH, null));
  }

  /** By identity, since a later instance can have the same name. */
  private static List<List<Object>> outline(List<TableInstances.Piece> pieces) {
    return pieces.stream()
        .map(piece -> List.<Object>of(piece.instance().identity(), piece.range().after()))
        .toList();
  }
}
