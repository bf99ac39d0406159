package io.tailrace.simulator.query;

import io.tailrace.simulator.value.Conversions;
import io.tailrace.simulator.value.Converter;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypedValue;
import io.tailrace.simulator.value.Values;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A typed expression that reads the current rows of slots. A condition is one of type bit.
 *
 * @param operator with the operands, tells the planner what this is; it is compared by equality
 * @param slots those it reads; with none, it is constant for the statement
 */
record Bound(
    SqlType type,
    boolean nullable,
    Object operator,
    List<Bound> operands,
    Set<Slot> slots,
    Evaluator evaluator) {

  @FunctionalInterface
  interface Evaluator {
    @Nullable Object evaluate();
  }

  /** The operator of a column. */
  record Field(Slot slot, int position, String description) {}

  /** The operator of a literal. */
  record Literal(SqlType type, @Nullable Object key) {}

  static Bound literal(TypedValue literal) {
    Object value = literal.value();
    Object key = value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
    return new Bound(
        literal.type(),
        value == null,
        new Literal(literal.type(), key),
        List.of(),
        Set.of(),
        () -> value);
  }

  static Bound field(Slot slot, int position, SqlType type, boolean nullable, String description) {
    return new Bound(
        type,
        nullable,
        new Field(slot, position, description),
        List.of(),
        Set.of(slot),
        () -> slot.values[position]);
  }

  /** A function of its operands alone. If they are constant it is evaluated once, when needed. */
  static Bound of(SqlType type, Object operator, List<Bound> operands, Evaluator evaluator) {
    Set<Slot> slots = slotsOf(operands);
    return new Bound(
        type, true, operator, operands, slots, slots.isEmpty() ? new Once(evaluator) : evaluator);
  }

  static Set<Slot> slotsOf(Collection<Bound> expressions) {
    Set<Slot> slots = Set.of();
    for (Bound expression : expressions) {
      if (slots.isEmpty()) {
        slots = expression.slots;
      } else if (!slots.containsAll(expression.slots)) {
        slots = new HashSet<>(slots);
        slots.addAll(expression.slots);
      }
    }
    return slots;
  }

  static @Nullable Object[] evaluateAll(List<Bound> expressions) {
    @Nullable Object[] values = new Object[expressions.size()];
    for (int number = 0; number < values.length; number++) {
      values[number] = expressions.get(number).evaluate();
    }
    return values;
  }

  /** A value that is equal for rows on which the expressions are equal in SQL's sense. */
  static List<@Nullable Object> hashKey(List<Bound> expressions) {
    @Nullable Object[] key = new Object[expressions.size()];
    for (int number = 0; number < key.length; number++) {
      Bound expression = expressions.get(number);
      key[number] = Values.hashKey(expression.type, expression.evaluate());
    }
    return Arrays.asList(key);
  }

  @Nullable Object evaluate() {
    return evaluator.evaluate();
  }

  boolean isTrue() {
    return evaluator.evaluate() instanceof Boolean truth && truth;
  }

  boolean reads(Collection<Slot> others) {
    return !Collections.disjoint(slots, others);
  }

  boolean isVolatile() {
    return slots.contains(Slot.VOLATILE);
  }

  Bound withNullable(boolean mayBeNull) {
    return new Bound(type, mayBeNull, operator, operands, slots, evaluator);
  }

  /** Applies a conversion that gives NULL only for NULL. */
  Bound converted(SqlType target, Converter converter) {
    return of(target, target, List.of(this), () -> converter.convert(evaluate()))
        .withNullable(nullable);
  }

  /** Converts implicitly. */
  Bound as(SqlType target) {
    return type.equals(target) ? this : converted(target, Conversions.implicit(type, target));
  }

  /** Whether both are the same expression, however its names were written. */
  boolean sameAs(Bound other) {
    if (!operator.equals(other.operator) || operands.size() != other.operands.size()) {
      return false;
    }
    for (int number = 0; number < operands.size(); number++) {
      if (!operands.get(number).sameAs(other.operands.get(number))) {
        return false;
      }
    }
    return true;
  }

  private static final class Once implements Evaluator {
    private final Evaluator evaluator;
    private boolean known;
    private @Nullable Object value;

    Once(Evaluator evaluator) {
      this.evaluator = evaluator;
    }

    @Override
    public @Nullable Object evaluate() {
      if (!known) {
        value = evaluator.evaluate();
        known = true;
      }
      return value;
    }
  }
}
