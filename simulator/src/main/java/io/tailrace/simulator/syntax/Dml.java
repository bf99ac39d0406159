package io.tailrace.simulator.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement that changes rows. */
public sealed interface Dml extends Statement {
  /** An OUTPUT clause. */
  record Output(List<Select.Item> items, @Nullable Name into, List<String> columns) {}

  /** Where an INSERT gets its rows. */
  sealed interface InsertSource {}

  record ValueRows(List<List<Expression>> rows) implements InsertSource {}

  record SelectRows(Select select) implements InsertSource {}

  record ExecuteRows(Statement.Execution execution) implements InsertSource {}

  record DefaultValues() implements InsertSource {}

  record Insert(
      List<Select.CommonTable> with,
      Select.@Nullable Top top,
      From.Named target,
      List<String> columns,
      @Nullable Output output,
      InsertSource source)
      implements Dml {}

  /** The column has lost its qualifiers, or is a variable. {@code a += x} is {@code a = a + x}. */
  record Assignment(String column, Expression value) {}

  /** The target may be an alias that {@code from} defines. */
  record Update(
      List<Select.CommonTable> with,
      Select.@Nullable Top top,
      From.Named target,
      List<Assignment> assignments,
      @Nullable Output output,
      @Nullable From from,
      @Nullable Expression where)
      implements Dml {}

  record Delete(
      List<Select.CommonTable> with,
      Select.@Nullable Top top,
      From.Named target,
      @Nullable Output output,
      @Nullable From from,
      @Nullable Expression where)
      implements Dml {}

  record Merge(
      List<Select.CommonTable> with,
      Select.@Nullable Top top,
      From.Named target,
      From source,
      Expression on,
      List<MergeClause> clauses,
      @Nullable Output output)
      implements Dml {}

  enum Match {
    MATCHED,
    NOT_MATCHED_BY_TARGET,
    NOT_MATCHED_BY_SOURCE
  }

  record MergeClause(Match match, @Nullable Expression condition, MergeAction action) {}

  /** What a WHEN clause of MERGE does. */
  sealed interface MergeAction {}

  record MergeUpdate(List<Assignment> assignments) implements MergeAction {}

  record MergeDelete() implements MergeAction {}

  /** No values means DEFAULT VALUES. */
  record MergeInsert(List<String> columns, List<Expression> values) implements MergeAction {}
}
