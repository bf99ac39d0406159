package io.tailrace.simulator.query;

import io.tailrace.simulator.storage.Index;
import io.tailrace.simulator.storage.KeyRange;
import io.tailrace.simulator.storage.Row;
import io.tailrace.simulator.storage.Rows;
import io.tailrace.simulator.storage.TableDefinition;
import io.tailrace.simulator.syntax.Expression;
import io.tailrace.simulator.value.Conversions;
import io.tailrace.simulator.value.Converter;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import io.tailrace.simulator.value.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * How one index would serve a table's conditions and order: equal values for its first keys, then a
 * list of values or a range on the next.
 */
final class Seek {
  /** A comparison of a key column with a value that is known when the plan opens. */
  private record Limit(
      int position,
      boolean descending,
      Comparison comparison,
      Converter converter,
      Comparator<@Nullable Object> order,
      List<Bound> values) {

    /** Where a row lies, in index order, against the rows that meet the comparison. */
    int locate(@Nullable Object[] row, Object value) {
      Object own = row[position];
      int side = own == null ? -1 : side(order.compare(converter.convert(own), value));
      return descending ? -side : side;
    }

    private int side(int difference) {
      if (comparison.holds(difference)) {
        return 0;
      }
      return switch (comparison.operator()) {
        case GREATER, GREATER_OR_EQUAL -> -1;
        case LESS, LESS_OR_EQUAL -> 1;
        case EQUAL, NOT_EQUAL -> Integer.signum(difference);
      };
    }
  }

  private final Slot slot;
  private final @Nullable Index index;
  private final List<Bound> residual;
  private final List<Limit> equalities = new ArrayList<>();

  /** Either one IN, or any number of bounds on one column. */
  private final List<Limit> last = new ArrayList<>();

  private boolean correlated;
  private boolean ordered;
  private boolean backwards;

  Seek(
      Slot slot,
      TableDefinition definition,
      @Nullable Index index,
      List<Bound> conditions,
      Ordering wanted) {
    this.slot = slot;
    this.index = index;
    residual = new ArrayList<>(conditions);
    if (index != null) {
      restrict(definition, index, Restriction.on(slot, conditions));
      ordered = !wanted.isConstant() && matchOrder(definition, index, wanted);
    }
  }

  /** Whether the range depends on the rows of another source. */
  boolean isCorrelated() {
    return correlated;
  }

  boolean isOrdered() {
    return ordered;
  }

  /** Higher is better. There are no statistics, so the narrowest kind of seek wins. */
  int merit() {
    return (findsOneRow() ? 1000 : 0)
        + (correlated ? 100 : 0)
        + 4 * equalities.size()
        + (last.isEmpty() ? 0 : 2)
        + (ordered ? 1 : 0);
  }

  @Nullable Index index() {
    return index;
  }

  /** {@code scans} reads a range of the index, backwards or not. */
  Plan plan(BiFunction<KeyRange, Boolean, Rows> scans, Runnable onRow) {
    Plan ranges =
        () ->
            new Step() {
              private final Iterator<KeyRange> remaining = ranges().iterator();
              private @Nullable Rows scan;

              @Override
              public boolean next() {
                Row row = scan == null ? null : scan.next();
                while (row == null && remaining.hasNext()) {
                  scan = scans.apply(remaining.next(), backwards);
                  row = scan.next();
                }
                if (row != null) {
                  onRow.run();
                  slot.set(row);
                }
                return row != null;
              }
            };
    return ranges.where(residual);
  }

  private boolean findsOneRow() {
    return index != null
        && index.unique()
        && index.filter() == null
        && equalities.size() == index.keys().size();
  }

  private void restrict(TableDefinition definition, Index chosen, List<Restriction> restrictions) {
    for (Index.Key key : chosen.keys()) {
      int position = definition.position(key.columnId());
      List<Restriction> usable =
          restrictions.stream().filter(restriction -> isUsable(restriction, position)).toList();
      Optional<Restriction> equality = usable.stream().filter(Restriction::isEquality).findFirst();
      if (equality.isPresent()) {
        equalities.add(use(equality.get(), position, key));
        continue;
      }
      usable.stream()
          .filter(restriction -> restriction.others().size() > 1)
          .findFirst()
          .map(List::of)
          .orElse(usable)
          .forEach(restriction -> last.add(use(restriction, position, key)));
      return;
    }
  }

  private Limit use(Restriction restriction, int position, Index.Key key) {
    residual.remove(restriction.condition());
    correlated |= restriction.isCorrelated();
    SqlType own = restriction.own().type();
    SqlType type = restriction.comparison().type();
    return new Limit(
        position,
        key.descending(),
        restriction.comparison(),
        Comparison.needsConversion(own, type)
            ? Conversions.implicit(own, type)
            : Converter.IDENTITY,
        Values.comparator(type),
        restriction.others().stream().map(value -> Comparison.widen(value, type)).toList());
  }

  private static boolean isUsable(Restriction restriction, int position) {
    return restriction.own().operator() instanceof Bound.Field field
        && field.position() == position
        && restriction.comparison().operator() != Expression.ComparisonOperator.NOT_EQUAL
        && keepsOrder(restriction.own().type(), restriction.comparison().type());
  }

  /** Whether a column's values sort, and differ, in the type of a comparison as in their own. */
  private static boolean keepsOrder(SqlType column, SqlType compared) {
    TypeKind from = column.kind();
    TypeKind to = compared.kind();
    if (from.isText()) {
      // Only Windows collations sort varchar and nvarchar by the same rules.
      String name = column.collation().name().toUpperCase(Locale.ROOT);
      boolean sameRules = !name.startsWith("SQL_") && !name.contains("_BIN");
      return to.isText()
          && column.collation().equals(compared.collation())
          && (from.isUnicode() == to.isUnicode() || sameRules);
    }
    return from == to
        || (from.isBinary() && to.isBinary())
        || (from.isTemporal() && to.isTemporal())
        || (from.isNumber() && to.isNumber() && from.isApproximate() == to.isApproximate());
  }

  private boolean matchOrder(TableDefinition definition, Index chosen, Ordering wanted) {
    int next = equalities.size();
    boolean reversed = false;
    for (int number = 0; number < wanted.keys().size(); number++) {
      if (!(wanted.keys().get(number).operator() instanceof Bound.Field field)
          || field.slot() != slot) {
        return false;
      }
      boolean distinctAlready =
          next == chosen.keys().size() && chosen.unique() && chosen.filter() == null;
      if (distinctAlready
          || equalities.stream().anyMatch(limit -> limit.position() == field.position())) {
        continue;
      }
      if (next == chosen.keys().size()) {
        return false;
      }
      Index.Key key = chosen.keys().get(next);
      boolean opposite = key.descending() != wanted.isDescending(number);
      if (definition.position(key.columnId()) != field.position()
          || (next > equalities.size() && opposite != reversed)) {
        return false;
      }
      reversed = opposite;
      next++;
    }
    backwards = reversed;
    return true;
  }

  /** The ranges to read, in the order to read them. A comparison with NULL leaves none. */
  private List<KeyRange> ranges() {
    boolean list = !last.isEmpty() && last.get(0).values().size() > 1;
    List<Limit> limits = Join.concatenate(equalities, last);
    Object[] values = new Object[limits.size()];
    for (int number = 0; number < values.length - (list ? 1 : 0); number++) {
      Object value = limits.get(number).values().get(0).evaluate();
      if (value == null) {
        return List.of();
      }
      values[number] = value;
    }
    if (!list) {
      return List.of(range(limits, values));
    }
    Limit in = last.get(0);
    Set<Object> points =
        new TreeSet<>(in.descending() == backwards ? in.order() : in.order().reversed());
    Arrays.stream(Bound.evaluateAll(in.values())).filter(Objects::nonNull).forEach(points::add);
    List<KeyRange> ranges = new ArrayList<>();
    for (Object point : points) {
      values[values.length - 1] = point;
      ranges.add(range(limits, values.clone()));
    }
    return ranges;
  }

  /**
   * The first limit that a row fails places it. Where bounds contradict each other, every row is
   * still on one side of a single point, which is all that a search needs.
   */
  private static KeyRange range(List<Limit> limits, Object[] values) {
    return row -> {
      for (int number = 0; number < values.length; number++) {
        int side = limits.get(number).locate(row, values[number]);
        if (side != 0) {
          return side;
        }
      }
      return 0;
    };
  }
}
