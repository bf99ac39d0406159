package io.tailrace.core.apply;

import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.SortedCursor;
import io.tailrace.core.schema.TableLayout;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/** Merges key-sorted rows into a table's new rows, holding one batch of each input at a time. */
public final class Merge {
  /** Rows of one kind, sorted by key. Inputs of changes are listed in log order. */
  public record Input(RowKind kind, Iterator<ColumnBatch> batches) {}

  public record Counts(long upserted, long deleted) implements Serializable {
    public static final Counts NONE = new Counts(0, 0);

    public Counts plus(Counts other) {
      return new Counts(upserted + other.upserted, deleted + other.deleted);
    }
  }

  private record Source(RowKind kind, int order, SortedCursor cursor) {}

  private Merge() {}

  /**
   * Yields, in key order, batches of the table's columns with the key as a last one.
   *
   * @param changes takes the change data feed: the table's columns, {@code _change_type} and the
   *     key
   */
  public static Counts run(
      ApplyPlan plan,
      Recording recording,
      List<Input> inputs,
      Consumer<ColumnBatch> sink,
      Optional<Consumer<ColumnBatch>> changes) {
    Output output = new Output(plan, recording, sink, changes);
    walk(inputs, plan, rule(plan, output, recording.oldValues()));
    return output.finish();
  }

  /**
   * Yields, without their keys, the {@link RowKind#REPAIR} rows that do to a table's current rows
   * just what the other inputs would. A snapshot stands for the whole table.
   */
  public static void differences(ApplyPlan plan, List<Input> inputs, Consumer<ColumnBatch> sink) {
    TableLayout layout = plan.layout();
    RepairRows repairs = new RepairRows(layout, sink);
    walk(
        inputs,
        plan,
        layout.hasKey()
            ? new KeyedDifferences(plan, repairs)
            : new KeylessDifferences(plan, repairs));
    repairs.flush();
  }

  private static void walk(List<Input> inputs, ApplyPlan plan, Rule rule) {
    walk(inputs, plan.layout(), plan.onlyKeys() ? new KeysOnlyRule(rule, plan.layout()) : rule);
  }

  /** Shows the rule every row, key by key. */
  static void walk(List<Input> inputs, TableLayout layout, Rule byKey) {
    int width = layout.columns().size();
    Rule rule = layout.spellings().isEmpty() ? byKey : new SpellingRule(byKey, layout);
    PriorityQueue<Source> sources = new PriorityQueue<>(Merge::compare);
    for (Input input : inputs) {
      SortedCursor.open(input.batches())
          .ifPresent(cursor -> sources.add(new Source(input.kind(), sources.size(), cursor)));
    }
    Row previous = null;
    Source source = sources.poll();
    while (source != null) {
      SortedCursor cursor = source.cursor();
      if (previous != null
          && cursor.compareKey(previous.batch().lastColumn(), previous.index()) != 0) {
        rule.endKey();
      }
      previous = new Row(cursor.batch(), cursor.row(), width);
      rule.take(source.kind(), previous);
      if (!cursor.advance()) {
        source = sources.poll();
      } else if (!sources.isEmpty() && compare(sources.element(), source) < 0) {
        sources.add(source);
        source = sources.poll();
      }
    }
    if (previous != null) {
      rule.endKey();
    }
  }

  private static Rule rule(ApplyPlan plan, Output output, boolean oldValues) {
    return switch (plan.layout().scdType()) {
      case SCD_TYPE_1 ->
          plan.layout().hasKey()
              ? new CurrentRule(plan, output, oldValues)
              : new KeylessRule(plan, output);
      case SCD_TYPE_2 -> new HistoryRule(plan, output);
      case APPEND_ONLY -> new AppendRule(plan, output);
    };
  }

  private static int compare(Source one, Source other) {
    int order = one.cursor().compareKey(other.cursor());
    if (order == 0) {
      order = one.kind().compareTo(other.kind());
    }
    return order != 0 ? order : Integer.compare(one.order(), other.order());
  }
}
