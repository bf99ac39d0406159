package io.tailrace.core.spi;

import java.io.Serializable;
import java.util.Map;
import java.util.Objects;

/** What a query about many things found for each, or why it could not. */
public record PerKey<K, V>(Map<K, V> values, Map<K, RuntimeException> failures)
    implements Serializable {
  /** The value, or else its failure thrown. */
  public V get(K key) {
    V value = values.get(key);
    if (value == null) {
      throw Objects.requireNonNull(failures.get(key), "the query was not asked about it");
    }
    return value;
  }
}
