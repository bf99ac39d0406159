package io.tailrace.simulator.function;

import io.tailrace.simulator.value.SqlError;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Functions by name, each with the number of arguments that it takes. */
final class Registry {
  private record Entry(int fewest, int most, Function<Call, Scalar> binder) {}

  private final Map<String, Entry> entries = new HashMap<>();

  void add(String name, int count, Function<Call, Scalar> binder) {
    add(name, count, count, binder);
  }

  void add(String name, int fewest, int most, Function<Call, Scalar> binder) {
    entries.put(name.toLowerCase(Locale.ROOT), new Entry(fewest, most, binder));
  }

  Optional<Scalar> bind(String name, List<Argument> arguments) {
    String key = name.toLowerCase(Locale.ROOT);
    Entry entry = entries.get(key);
    if (entry == null) {
      return Optional.empty();
    }
    if (arguments.size() < entry.fewest() || arguments.size() > entry.most()) {
      throw entry.fewest() == entry.most()
          ? new SqlError(
              174, 15, 1, "The %s function requires %d argument(s).".formatted(key, entry.most()))
          : new SqlError(
              189,
              15,
              1,
              "The %s function requires %d to %d arguments."
                  .formatted(key, entry.fewest(), entry.most()));
    }
    return Optional.of(entry.binder().apply(new Call(key, arguments)));
  }
}
