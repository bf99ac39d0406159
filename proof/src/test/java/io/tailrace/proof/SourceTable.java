package io.tailrace.proof;

import io.tailrace.proof.oracle.Method;
import io.tailrace.proof.oracle.Model;
import io.tailrace.proof.oracle.Row;
import io.tailrace.proof.oracle.Target;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/** The definition of a table in the schema dbo of a source database. */
record SourceTable(
    String database,
    String name,
    Method method,
    KeyKind kind,
    boolean largeNote,
    ColumnType further) {
  static final int FIXED_COLUMNS = 4;
  static final int IDS = 40;
  static final String SPARE = "spare";
  static final List<String> REGIONS = List.of("a", "A", "b", "C", "d");

  enum KeyKind {
    PRIMARY,
    /** Text under a collation that ignores case, and a number. */
    COMPOSITE,
    /** Named in {@code primary_keys}, with no index behind it. */
    DECLARED,
    NONE
  }

  List<String> key() {
    return switch (kind) {
      case PRIMARY, DECLARED -> List.of("id");
      case COMPOSITE -> List.of("region", "id");
      case NONE -> List.of();
    };
  }

  boolean serves(Target.Mode mode) {
    return switch (mode) {
      case SCD_TYPE_1 -> kind != KeyKind.NONE || method != Method.CURSOR;
      case SCD_TYPE_2 -> kind != KeyKind.NONE;
      case APPEND_ONLY -> method == Method.CDC || method == Method.CURSOR;
    };
  }

  /**
   * Change tracking cannot follow a hashed key to another spelling, which {@code check} warns of.
   */
  boolean mayHash(String column) {
    return method != Method.CHANGE_TRACKING || !column.equals("region") || !key().contains(column);
  }

  List<String> firstColumns() {
    return List.of("id", "region", "v", "note", SPARE, further.column());
  }

  boolean isIndexed() {
    return kind == KeyKind.PRIMARY || kind == KeyKind.COMPOSITE;
  }

  /** What lets its method read it, as a statement. The instance is for CDC. */
  String enable(String instance) {
    return switch (method) {
      case CDC -> Database.enable("dbo", name, instance);
      case CHANGE_TRACKING -> "ALTER TABLE dbo.%s ENABLE CHANGE_TRACKING".formatted(name);
      case CURSOR, FULL_TABLE -> "";
    };
  }

  /** Its first four columns are always there. The model knows nothing of a rowversion. */
  private String definition(List<String> columns) {
    String others =
        columns.stream()
            .skip(FIXED_COLUMNS)
            .map(
                column ->
                    ", " + column + " " + ColumnType.of(column).map(type -> type.sql).orElse("int"))
            .collect(Collectors.joining());
    return "CREATE TABLE dbo.%s (id int NOT NULL, region varchar(4) NOT NULL, v int NOT NULL, note nvarchar(%s)%s%s)"
        .formatted(
            name,
            largeNote ? "max" : "20",
            others + (method == Method.CURSOR ? ", rv rowversion" : ""),
            isIndexed() ? ", PRIMARY KEY (" + String.join(", ", key()) + ")" : "");
  }

  /** Creates it with these rows. */
  String script(Model.Table content) {
    return definition(content.columns())
        + "; "
        + (content.rows().isEmpty()
            ? ""
            : Change.insert(name, content.columns(), content.rows()).sql() + ";");
  }

  Model.Table firstRows(SplittableRandom random, List<String> columns, int count) {
    List<Row> rows = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      rows.add(
          !rows.isEmpty() && random.nextInt(4) == 0
              ? Dice.pick(random, rows)
              : newRow(random, columns));
      if (!isValid(rows)) {
        rows.remove(rows.size() - 1);
      }
    }
    return new Model.Table(columns, rows);
  }

  Row newRow(SplittableRandom random, List<String> columns) {
    Row row = new Row(Map.of());
    for (String column : columns) {
      row = row.with(column, newValue(random, column));
    }
    return row;
  }

  static Object newValue(SplittableRandom random, String column) {
    Optional<ColumnType> type = ColumnType.of(column);
    if (type.isPresent()) {
      return random.nextInt(4) == 0 ? null : type.get().draw(random);
    }
    return switch (column) {
      case "id" -> random.nextInt(IDS);
      case "region" -> Dice.pick(random, REGIONS);
      case "v" -> random.nextInt(3);
      case "note" -> Dice.pick(random, Arrays.asList(null, "", "n", "N", "n ", "åß水"));
      default -> random.nextInt(3) == 0 && !Model.hasDefault(column) ? null : random.nextInt(100);
    };
  }

  /** Whether the key is unique in these rows, as the server compares it. */
  boolean isValid(List<Row> rows) {
    return kind == KeyKind.NONE
        || rows.stream()
                .map(row -> row.only(key()).toString().toLowerCase(Locale.ROOT))
                .distinct()
                .count()
            == rows.size();
  }
}
