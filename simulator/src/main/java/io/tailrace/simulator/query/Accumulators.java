package io.tailrace.simulator.query;

import io.tailrace.simulator.value.Numbers;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The arithmetic of the aggregate functions. */
final class Accumulators {
  private Accumulators() {}

  static Aggregate.Accumulator count(SqlType type) {
    return new Aggregate.Accumulator() {
      private long count;

      @Override
      public void add(Object value) {
        count++;
      }

      @Override
      public Object result() {
        return Numbers.integer(count, type);
      }
    };
  }

  static Aggregate.Accumulator least(Comparator<@Nullable Object> order) {
    return new Aggregate.Accumulator() {
      private @Nullable Object least;

      @Override
      public void add(Object value) {
        if (least == null || order.compare(value, least) < 0) {
          least = value;
        }
      }

      @Override
      public @Nullable Object result() {
        return least;
      }
    };
  }

  static Aggregate.Accumulator sum(SqlType type, boolean average) {
    return new Aggregate.Accumulator() {
      private long count;
      private long whole;
      private double approximate;
      private BigDecimal exact = BigDecimal.ZERO;

      @Override
      public void add(Object value) {
        count++;
        if (value instanceof BigDecimal number) {
          exact = exact.add(number);
        } else if (type.kind().isApproximate()) {
          approximate += ((Number) value).doubleValue();
        } else {
          try {
            whole = Math.addExact(whole, ((Number) value).longValue());
          } catch (ArithmeticException overflow) {
            throw Errors.overflow(type);
          }
        }
      }

      @Override
      public @Nullable Object result() {
        if (count == 0) {
          return null;
        }
        long divisor = average ? count : 1;
        if (type.kind().isApproximate()) {
          return approximate / divisor;
        }
        if (type.kind().isInteger()) {
          // An average overflows where its sum does.
          long sum = ((Number) Numbers.integer(whole, type)).longValue();
          return Numbers.integer(sum / divisor, type);
        }
        BigDecimal result =
            exact.divide(BigDecimal.valueOf(divisor), type.scale(), RoundingMode.DOWN);
        if (type.kind().isMoney()
            ? result.unscaledValue().bitLength() >= Long.SIZE
            : result.precision() > type.precision()) {
          throw Errors.overflow(type);
        }
        return result;
      }
    };
  }

  static Aggregate.Accumulator checksum() {
    return new Aggregate.Accumulator() {
      private @Nullable Integer checksum;

      @Override
      public void add(Object value) {
        checksum = (checksum == null ? 0 : checksum) ^ (Integer) value;
      }

      @Override
      public @Nullable Object result() {
        return checksum;
      }
    };
  }

  /** The variance or the standard deviation, by Welford's method. */
  static Aggregate.Accumulator spread(boolean deviation, boolean population) {
    return new Aggregate.Accumulator() {
      private long count;
      private double mean;
      private double squares;

      @Override
      public void add(Object value) {
        double number = ((Number) value).doubleValue();
        double distance = number - mean;
        count++;
        mean += distance / count;
        squares += distance * (number - mean);
      }

      @Override
      public @Nullable Object result() {
        long divisor = population ? count : count - 1;
        if (divisor <= 0) {
          return null;
        }
        return deviation ? Math.sqrt(squares / divisor) : squares / divisor;
      }
    };
  }

  static Aggregate.Accumulator join(SqlType type, Bound separator, Ordering order) {
    return new Aggregate.Accumulator() {
      private final List<Ordering.Keyed<String>> parts = new ArrayList<>();

      @Override
      public void add(Object value) {
        parts.add(order.keyed((String) value));
      }

      @Override
      public @Nullable Object result() {
        if (parts.isEmpty()) {
          return null;
        }
        String between = separator.evaluate() instanceof String text ? text : "";
        String joined = String.join(between, order.sort(parts));
        if (!type.isMax() && joined.length() > type.length()) {
          throw new SqlError(
              9829,
              "STRING_AGG aggregation result exceeded the limit of 8000 bytes. Use LOB types to"
                  + " avoid result truncation.");
        }
        return joined;
      }
    };
  }

  static Aggregate.Accumulator distinct(SqlType type, Aggregate.Accumulator inner) {
    return new Aggregate.Accumulator() {
      private final Set<@Nullable Object> seen = new HashSet<>();

      @Override
      public void add(Object value) {
        if (seen.add(Values.hashKey(type, value))) {
          inner.add(value);
        }
      }

      @Override
      public @Nullable Object result() {
        return inner.result();
      }
    };
  }
}
