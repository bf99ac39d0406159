package io.tailrace.sqlserver.schema;

import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.schema.SourceType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * How the server computes a column. CDC records null for it, but its definition can be put to the
 * other columns of each change row, which gives the value of that time.
 *
 * @param definition as the server has normalised it; empty if the login may not see it
 */
public record ComputedColumn(int id, boolean deterministic, Optional<String> definition) {

  /** A text, which is skipped, or a name with the dot or bracket that follows it. */
  private static final Pattern TOKEN =
      Pattern.compile("'(?:[^']|'')*+'|\\[((?:[^\\]]|]])++)]([.(]?)");

  /** The table with each computed column that can be had exactly as a column like any other. */
  static TableDescription admitInto(TableDescription table) {
    List<SourceColumn> columns = new ArrayList<>();
    List<CapturedColumn> captured = new ArrayList<>(table.captured());
    for (SourceColumn column : table.columns()) {
      boolean admitted = column.computed() && obstacle(table, column).isEmpty();
      columns.add(
          admitted
              ? new SourceColumn(
                  column.id(),
                  column.name(),
                  column.type(),
                  column.collation(),
                  column.nullable(),
                  false)
              : column);
      if (admitted) {
        Optional<CapturedColumn> recorded = table.captured(column.id());
        CapturedColumn evaluated =
            new CapturedColumn(
                column.id(),
                recorded.map(CapturedColumn::ordinal).orElse(0),
                column.name(),
                column.type());
        recorded.ifPresentOrElse(
            old -> captured.set(captured.indexOf(old), evaluated), () -> captured.add(evaluated));
      }
    }
    return new TableDescription(
        table.name(),
        table.objectId(),
        table.capture(),
        columns,
        captured,
        table.indexes(),
        table.clusteredBy(),
        table.estimatedRows(),
        table.partitioned(),
        table.modified(),
        table.concealment(),
        table.computed());
  }

  /** By name, the T-SQL that gives each admitted column from a row of the change table. */
  public static Map<String, String> expressions(TableDescription table) {
    Map<String, String> expressions = new TreeMap<>();
    for (ComputedColumn computed :
        table.capture().isPresent() ? table.computed() : List.<ComputedColumn>of()) {
      table
          .column(computed.id)
          .filter(column -> !column.computed())
          .ifPresent(
              column ->
                  expressions.put(
                      column.name(),
                      "CAST(%s AS %s)"
                          .formatted(computed.definition.orElseThrow(), column.type())));
    }
    return expressions;
  }

  /** Why a computed column cannot be had exactly. */
  public static Optional<String> obstacle(TableDescription table, SourceColumn column) {
    ComputedColumn computed =
        table.computed().stream().filter(one -> one.id == column.id()).findFirst().orElse(null);
    if (computed == null || !computed.deterministic) {
      return Optional.of(
          "it is not deterministic, so its value can change with no change of the row");
    }
    if (table.capture().isEmpty()) {
      return Optional.empty();
    }
    if (computed.definition.isEmpty()) {
      return Optional.of("the login needs VIEW DEFINITION to see how it is computed");
    }
    return TOKEN
        .matcher(computed.definition.get())
        .results()
        .filter(token -> token.group(1) != null)
        .flatMap(
            token ->
                obstacleOf(table, token.group(1).replace("]]", "]"), !token.group(2).isEmpty())
                    .stream())
        .findFirst();
  }

  /** A name that is no column's is that of a type. */
  private static Optional<String> obstacleOf(
      TableDescription table, String name, boolean continues) {
    Optional<SourceColumn> input =
        table.columns().stream().filter(column -> column.name().equals(name)).findFirst();
    if (input.isEmpty()) {
      return Optional.of("it calls a function of the database, which can change")
          .filter(unused -> continues && !new SourceType(name, 0, 1, 0).deltaType().isPresent());
    }
    SourceColumn column = input.get();
    if (table.captured(column.id()).filter(copy -> copy.type().equals(column.type())).isEmpty()) {
      return Optional.of("the change table does not have %s as the source has it".formatted(name));
    }
    if (table.concealment().maskedChanges().contains(name)) {
      return Optional.of("%s is masked".formatted(name));
    }
    return Optional.of("old rows of the change table do not always carry %s".formatted(name))
        .filter(unused -> column.type().isLarge());
  }
}
