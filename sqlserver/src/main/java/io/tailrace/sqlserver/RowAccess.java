package io.tailrace.sqlserver;

import io.tailrace.core.model.Condition;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.spi.TableAccess;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * What the reads of a table must know beside its columns.
 *
 * @param computed by column, the expressions to put to the rows of its change table
 * @param deletion marks a row as deleted
 * @param direct present if it is read without CDC
 */
public record RowAccess(
    Map<String, String> computed,
    @Nullable Condition filter,
    @Nullable Condition deletion,
    @Nullable Direct direct)
    implements TableAccess {

  /**
   * A table whose changed rows are read from the table itself.
   *
   * @param object as it must still be after the read
   * @param splitKey by which a large backlog is cut; none if it cannot be
   * @param fork the recovery fork that the database must still have
   * @param unbackedKey a key that no index keeps unique, or nothing
   * @param window null unless it is read by a cursor
   */
  public record Direct(
      ObjectState object,
      List<SourceColumn> splitKey,
      boolean snapshotIsolation,
      @Nullable String fork,
      List<String> unbackedKey,
      @Nullable CursorWindow window)
      implements Serializable {}

  RowAccess(
      Map<String, String> computed,
      Optional<Condition> filter,
      Optional<Condition> deletion,
      Optional<Direct> direct) {
    this(computed, filter.orElse(null), deletion.orElse(null), direct.orElse(null));
  }

  static RowAccess of(TableAccess access) {
    return access instanceof RowAccess own
        ? own
        : new RowAccess(Map.of(), Optional.empty(), Optional.empty(), Optional.empty());
  }

  Direct requireDirect() {
    return Objects.requireNonNull(direct);
  }

  /** What a row with that alias must meet to belong in the lake. None of it is ever unknown. */
  List<String> conditions(String alias, SqlBatch batch) {
    List<String> conditions = new ArrayList<>();
    if (filter != null) {
      conditions.add("CASE WHEN %s THEN 1 ELSE 0 END = 1".formatted(sql(filter, alias, batch)));
    }
    if (deletion != null) {
      conditions.add("CASE WHEN %s THEN 1 ELSE 0 END = 0".formatted(sql(deletion, alias, batch)));
    }
    return conditions;
  }

  List<String> ofSnapshot(SqlBatch batch) {
    List<String> conditions = conditions("c", batch);
    if (direct != null && direct.window() != null) {
      direct.window().upperBound().ifPresent(conditions::add);
    }
    return conditions;
  }

  private static String sql(Condition condition, String alias, SqlBatch batch) {
    StringJoiner sql = new StringJoiner(" ");
    for (Condition.Part part : condition.parts()) {
      if (part instanceof Condition.Syntax syntax) {
        sql.add(syntax.text());
      } else if (part instanceof Condition.Column column) {
        sql.add(alias + "." + SqlBatch.name(column.name()));
      } else if (part instanceof Condition.Numeral number) {
        sql.add(batch.value(number.value()));
      } else {
        // Some languages would read 2026-01-02 as the first of February.
        sql.add(batch.once("SET DATEFORMAT ymd;").value(((Condition.Text) part).value()));
      }
    }
    return sql.toString();
  }
}
