package io.tailrace.proof;

import io.tailrace.proof.oracle.Model;
import io.tailrace.proof.oracle.Row;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** A statement twice over: as T-SQL for the server, and as its effect for the model. */
record Change(String sql, Model.Effect effect, boolean movesKeys) {
  /** A random statement on a table that has these rows. It may break the table's key. */
  static Change draw(
      SplittableRandom random, SourceTable table, Model.Table seen, boolean mayMoveKeys) {
    String name = table.name();
    if (seen.rows().isEmpty() || random.nextInt(10) < 3) {
      Row row = table.newRow(random, seen.columns());
      Row other = table.key().isEmpty() ? row : table.newRow(random, seen.columns());
      return insert(
          name, seen.columns(), random.nextBoolean() ? List.of(row) : List.of(row, other));
    }
    int low = Dice.pick(random, seen.rows()).number("id");
    int high = low + Dice.pick(random, List.of(0, 0, 2, 5, 2 * SourceTable.IDS));
    Span span = new Span(name, low, high, seen.rows());
    int kind = random.nextInt(mayMoveKeys ? 8 : 5);
    if (kind < 2) {
      return new Span(name, low, Math.min(high, low + 5), seen.rows()).delete();
    }
    // Every update also raises v, since one that changes nothing leaves no change row.
    return switch (kind) {
      case 2 -> span.update("", row -> row, false);
      case 3, 4 ->
          span.set(random, Dice.pick(random, seen.columns().subList(3, seen.columns().size())));
      case 5 -> span.update(", id = id + 1", row -> row.with("id", row.number("id") + 1), true);
      case 6 ->
          span.update(
              ", id = " + (low + high) + " - id",
              row -> row.with("id", low + high - row.number("id")),
              true);
      default -> span.set(random, "region");
    };
  }

  static Change insert(String table, List<String> columns, List<Row> rows) {
    String values =
        rows.stream()
            .map(
                row ->
                    columns.stream()
                        .map(column -> literal(column, row.get(column)))
                        .collect(Collectors.joining(", ", "(", ")")))
            .collect(Collectors.joining(", "));
    return new Change(
        "INSERT %s (%s) VALUES %s".formatted(table, String.join(", ", columns), values),
        new Model.Effect(table, List.of(), rows),
        false);
  }

  private static String literal(String column, Object value) {
    if (value == null) {
      return "NULL";
    }
    Optional<ColumnType> type = ColumnType.of(column);
    if (type.isPresent()) {
      return type.get().literal(value.toString());
    }
    return value.toString().matches("\\d+") ? value.toString() : "N'" + value + "'";
  }

  /** The rows whose ids lie between two bounds. */
  private record Span(String table, int low, int high, List<Row> all) {
    List<Row> rows() {
      return all.stream()
          .filter(row -> row.number("id") >= low && row.number("id") <= high)
          .toList();
    }

    Change delete() {
      List<Row> rows = rows();
      // Of identical rows one can be removed alone, and the model need not know which.
      boolean copies = rows.size() > 1 && Set.copyOf(rows).size() == 1;
      return new Change(
          "DELETE %sFROM %s WHERE id BETWEEN %s AND %s"
              .formatted(copies ? "TOP (1) " : "", table, low, high),
          new Model.Effect(table, copies ? rows.subList(0, 1) : rows, List.of()),
          false);
    }

    Change set(SplittableRandom random, String column) {
      Object value = SourceTable.newValue(random, column);
      return update(
          ", " + column + " = " + literal(column, value),
          row -> row.with(column, value),
          column.equals("region"));
    }

    Change update(String assignments, UnaryOperator<Row> change, boolean movesKeys) {
      List<Row> rows = rows();
      return new Change(
          "UPDATE %s SET v = v + 1%s WHERE id BETWEEN %s AND %s"
              .formatted(table, assignments, low, high),
          new Model.Effect(
              table,
              rows,
              rows.stream().map(row -> change.apply(row.with("v", row.number("v") + 1))).toList()),
          movesKeys);
    }
  }
}
