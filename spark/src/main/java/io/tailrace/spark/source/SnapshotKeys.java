package io.tailrace.spark.source;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.sqlserver.KeySpan;
import io.tailrace.sqlserver.schema.TableDescription;
import io.tailrace.sqlserver.schema.UniqueIndex;
import java.io.Serializable;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The key that a snapshot is cut on, and its spans. */
final class SnapshotKeys {
  /** One partition's rows, and the number that {@code snapshotChunks} gave them. */
  record Part(KeySpan span, @Nullable Integer chunk) implements Serializable {}

  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private SnapshotKeys() {}

  /** The columns named, else those of the capture instance's index, else of any unique one. */
  static List<SourceColumn> key(TableDescription table, Optional<String> named) {
    if (named.isEmpty()) {
      return table.indexes().stream()
          .min(
              Comparator.comparing(
                      (UniqueIndex index) -> !index.name().equals(table.instance().indexName()))
                  .thenComparing(index -> !index.primary()))
          .stream()
          .flatMap(index -> index.columnIds().stream())
          .flatMap(id -> table.column(id).stream())
          .toList();
    }
    Function<String, RuntimeException> bad =
        problem -> Options.bad("snapshotKeys", named.get(), problem);
    List<SourceColumn> key = new ArrayList<>();
    for (JsonNode name :
        list(named.get())
            .filter(names -> !names.isEmpty())
            .orElseThrow(() -> bad.apply("is not a JSON list of column names"))) {
      SourceColumn column =
          table.columns().stream()
              .filter(one -> one.name().equalsIgnoreCase(name.asText()))
              .min(Comparator.comparing(one -> !one.name().equals(name.asText())))
              .orElseThrow(
                  () ->
                      bad.apply(
                          "names %s, which is no column of %s".formatted(name, table.name())));
      if (column.type().isLarge() || key.contains(column)) {
        throw bad.apply("names %s twice, or it is of a type that cannot be a key".formatted(name));
      }
      key.add(column);
    }
    return List.copyOf(key);
  }

  static List<Part> chunks(String json, List<SourceColumn> key) {
    Function<String, RuntimeException> bad =
        problem -> Options.bad("snapshotChunks", json, problem);
    List<Part> parts = new ArrayList<>();
    for (JsonNode chunk :
        list(json).orElseThrow(() -> bad.apply("is not a JSON list of [chunk, lo, hi]"))) {
      if (!chunk.isArray() || chunk.size() != 3 || !chunk.get(0).isInt()) {
        throw bad.apply("has %s in place of [chunk, lo, hi]".formatted(chunk));
      }
      parts.add(
          new Part(
              new KeySpan(bound(chunk.get(1), key, bad), bound(chunk.get(2), key, bad)),
              chunk.get(0).intValue()));
    }
    return parts;
  }

  /** The bounds that cut the integers from the lowest to the highest into spans of one width. */
  static List<List<String>> equalSpans(List<Long> extremes, int count) {
    if (extremes.isEmpty()) {
      return List.of();
    }
    BigInteger lowest = BigInteger.valueOf(extremes.get(0));
    BigInteger width = BigInteger.valueOf(extremes.get(1)).subtract(lowest).add(BigInteger.ONE);
    return IntStream.range(1, count)
        .mapToObj(i -> width.multiply(BigInteger.valueOf(i)).divide(BigInteger.valueOf(count)))
        .filter(step -> step.signum() > 0)
        .distinct()
        .map(step -> List.of(lowest.add(step).toString()))
        .toList();
  }

  /** The spans before, between and after bounds that are in the server's order. */
  @SuppressWarnings("NullAway") // The bounds of a key that allows null do hold it.
  static List<Part> between(List<List<String>> bounds) {
    List<Part> parts = new ArrayList<>();
    List<String> from = List.of();
    for (List<String> to : bounds.stream().distinct().toList()) {
      parts.add(new Part(new KeySpan(from, to), null));
      from = to;
    }
    parts.add(new Part(new KeySpan(from, List.of()), null));
    return parts;
  }

  private static List<@Nullable String> bound(
      JsonNode bound, List<SourceColumn> key, Function<String, RuntimeException> bad) {
    List<@Nullable String> values = new ArrayList<>();
    if (bound.isNull()) {
      return values;
    }
    for (JsonNode value : bound.isArray() ? bound : List.of(bound)) {
      if (values.size() == key.size() || value.isContainerNode()) {
        throw bad.apply(
            "has the bound %s, which does not fit the key (%s)"
                .formatted(
                    bound, key.stream().map(SourceColumn::name).collect(Collectors.joining(", "))));
      }
      SourceColumn column = key.get(values.size());
      String text = value.isNumber() ? value.decimalValue().toPlainString() : value.asText();
      boolean isBytes =
          column.type().name().equals("hierarchyid")
              || column.type().deltaType().equals(Optional.of(DataType.BINARY));
      if (isBytes && !value.isNull() && !text.matches("0x(\\p{XDigit}{2})*+")) {
        throw bad.apply(
            "has the bound %s for %s, whose values are written as 0x and hex digits"
                .formatted(value, column.name()));
      }
      values.add(value.isNull() ? null : KeySpan.spell(column, text));
    }
    return values;
  }

  private static Optional<JsonNode> list(String json) {
    try {
      return Optional.of(JSON.readTree(json)).filter(JsonNode::isArray);
    } catch (JsonProcessingException unreadable) {
      return Optional.empty();
    }
  }
}
