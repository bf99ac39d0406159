package io.tailrace.simulator.capture;

import io.tailrace.simulator.engine.catalog.Arguments;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Index;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.TableDefinition;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.value.SqlError;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The checked arguments of sp_cdc_enable_table. */
record InstancePlan(String name, @Nullable Index key, List<Column> columns, boolean netChanges) {
  private static final int LONGEST_NAME = 100;
  private static final int MOST_COLUMNS = 1019;
  private static final Set<String> RESERVED =
      Set.of(
          "__$start_lsn",
          "__$end_lsn",
          "__$seqval",
          "__$operation",
          "__$update_mask",
          "__$command_id");
  private static final Pattern LISTED_NAME =
      Pattern.compile("\\s*(\\[(?:[^\\]]|\\]\\])*+\\]|\"(?:[^\"]|\"\")*+\"|[^,\\[\"]+?)\\s*(,|$)");

  static InstancePlan of(Table source, Arguments arguments) {
    String name = name(source, arguments.text("@capture_instance"));
    Index clustered = source.definition().clusteredIndex();
    if (clustered != null && clustered.keys().isEmpty()) {
      throw new SqlError(
          22832,
          "Could not enable table %s for Change Data Capture: it has a clustered columnstore index."
              .formatted(source.qualifiedName()));
    }
    Index key = key(source, arguments.text("@index_name"));
    boolean netChanges = arguments.number("@supports_net_changes", key == null ? 0 : 1) == 1;
    if (netChanges && key == null) {
      throw new SqlError(
          22939,
          "The parameter @supports_net_changes is set to 1, but the source table has no primary key"
              + " and no unique index was named.");
    }
    List<Column> columns = columns(source, arguments.text("@captured_column_list"));
    columns.forEach(InstancePlan::check);
    if (columns.size() > MOST_COLUMNS) {
      throw new SqlError(22925, "An instance can capture at most " + MOST_COLUMNS + " columns.");
    }
    if (key != null
        && !key.keys().stream()
            .allMatch(part -> columns.contains(source.definition().column(part.columnId())))) {
      throw new SqlError(22943, "The columns of the key must be in the list of captured columns.");
    }
    return new InstancePlan(name, key, columns, netChanges);
  }

  private static String name(Table source, @Nullable String given) {
    String name =
        given == null ? source.schema().name() + "_" + source.name() : given.stripTrailing();
    if (name.length() > LONGEST_NAME) {
      throw new SqlError(
          22927,
          "Capture instance name '" + name + "' exceeds the length limit of 100 characters.");
    }
    if (name.isEmpty()) {
      throw new SqlError(22932, "Capture instance name '' is invalid.");
    }
    return name;
  }

  private static @Nullable Index key(Table source, @Nullable String indexName) {
    TableDefinition definition = source.definition();
    if (indexName == null) {
      return definition.primaryKey();
    }
    String subject = "Index '%s' of table '%s' ".formatted(indexName, source.qualifiedName());
    Index index =
        definition.indexes().stream()
            .filter(each -> source.database().collation().equal(each.name(), indexName))
            .findAny()
            .orElseThrow(() -> new SqlError(22928, subject + "does not exist."));
    if (!index.unique()) {
      throw new SqlError(22929, subject + "is not a unique index.");
    }
    if (index.keys().stream().anyMatch(part -> definition.column(part.columnId()).nullable())) {
      throw new SqlError(22838, subject + "has columns that allow NULL.");
    }
    return index;
  }

  /** In the order of the table, whatever that of the list. */
  private static List<Column> columns(Table source, @Nullable String list) {
    TableDefinition definition = source.definition();
    if (list == null) {
      return definition.columns();
    }
    Set<Integer> ids = new HashSet<>();
    Matcher listed = LISTED_NAME.matcher(list);
    int start = 0;
    do {
      if (!listed.region(start, list.length()).lookingAt()) {
        throw new SqlError(
            22965, "The list of captured columns has an unclosed quote or an empty name.");
      }
      String name = String.join(".", Name.split(listed.group(1)));
      Column column = definition.column(name, source.database().collation());
      if (column == null) {
        throw new SqlError(
            22930,
            "Column '%s' is not a column of table '%s'.".formatted(name, source.qualifiedName()));
      }
      ids.add(column.id());
      start = listed.end();
    } while (start < list.length());
    return definition.columns().stream().filter(column -> ids.contains(column.id())).toList();
  }

  private static void check(Column column) {
    if (RESERVED.contains(column.name().toLowerCase(Locale.ROOT))) {
      throw new SqlError(
          22975, "The column name '" + column.name() + "' is reserved by Change Data Capture.");
    }
    if (column.is(Column.Trait.COLUMN_SET)) {
      throw new SqlError(22854, "The column set '" + column.name() + "' cannot be captured.");
    }
  }
}
