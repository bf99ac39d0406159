package io.tailrace.pipeline.erase;

import io.tailrace.core.model.Names;
import io.tailrace.core.model.Privacy;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Key;
import io.tailrace.core.rows.KeyEncoder;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.rows.ValueHasher;
import io.tailrace.core.rows.ValueText;
import io.tailrace.core.rows.Values;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.select.Selected;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.TableSnapshot;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Where one table holds a {@link MatchColumn}. History can hold it in several fields, such as in
 * plain form from before it was hashed.
 *
 * @param byHash the listed values, folded, by their hashes
 */
record StoredMatch(
    MatchColumn column, TableLayout layout, List<Integer> fields, Map<String, String> byHash) {

  /** It throws if some of the table's rows may lack the column, and so would be missed. */
  static StoredMatch of(
      MatchColumn column, Selected flow, TableLayout layout, boolean caseSensitive) {
    String name = column.source().name();
    List<Integer> fields =
        IntStream.range(0, layout.columns().size())
            .filter(
                i ->
                    !layout.columns().get(i).seventhDigit()
                        && Names.same(layout.columns().get(i).sourceName(), name, caseSensitive))
            .boxed()
            .toList();
    List<StoredColumn> stored = fields.stream().map(layout.columns()::get).toList();
    Privacy privacy = flow.configuration().privacy();
    if (stored.stream().noneMatch(StoredColumn::isLive)) {
      throw EraseErrors.notSearchable(flow, name, "it does not take that column");
    }
    if (stored.stream().anyMatch(one -> one.status() == StoredColumn.Status.ERASED)) {
      throw EraseErrors.notSearchable(flow, name, "its earlier values were erased");
    }
    if (!stored.stream()
        .flatMap(one -> Stream.ofNullable(one.hashKeyId()))
        .allMatch(privacy::hasKey)) {
      throw EraseErrors.notSearchable(flow, name, "it holds hashes of another hash_key");
    }
    Map<String, String> byHash = new HashMap<>();
    if (stored.stream().anyMatch(StoredColumn::isHashed)) {
      ValueHasher hasher = new ValueHasher(Objects.requireNonNull(privacy.hashKey()).newMac());
      for (int entry = 0; entry < column.values().size(); entry++) {
        byHash.put(hasher.hash(column.storedText(entry)), column.folded(column.text(entry)));
      }
    }
    return new StoredMatch(column, layout, fields, byHash);
  }

  /** The row's value, folded. Empty for null, and for the hash of a value that is not listed. */
  Optional<String> folded(Erasure.Cells rows, int row) {
    for (int field : fields) {
      Vector values = rows.apply(field);
      if (!values.isNull(row)) {
        String text = ValueText.of(values, row);
        return Optional.ofNullable(
            layout.columns().get(field).isHashed() ? byHash.get(text) : column.folded(text));
      }
    }
    return Optional.empty();
  }

  /** Tells from a file's bounds whether it may hold a listed value. */
  Predicate<DataFile> filter(TableSnapshot table) {
    StoredColumn stored = layout.columns().get(fields.get(0));
    Vector listed = new Vector(DataType.STRING);
    byHash.keySet().forEach(hash -> Values.add(listed, hash));
    // Bounds are in the order of bytes, in which a text's other spellings lie anywhere.
    if (fields.size() > 1
        || (!stored.isHashed()
            && (column.isText() || !stored.type().holds(column.values().type())))) {
      return file -> true;
    }
    Vector encoded =
        KeyEncoder.encode(
            List.of(stored.isHashed() ? listed : Values.widen(column.values(), stored.type())));
    TreeSet<Key> keys = new TreeSet<>();
    IntStream.range(0, encoded.size()).forEach(row -> keys.add(Key.at(encoded, row)));
    return file ->
        bounds(table, file)
            .map(
                range -> {
                  Key nearest = keys.floor(range.last());
                  return nearest != null && nearest.aboveExtensions().compareTo(range.first()) >= 0;
                })
            .orElse(true);
  }

  /** Another program may have narrowed the statistics to the rows that are not hidden. */
  private Optional<KeyRange> bounds(TableSnapshot table, DataFile file) {
    int field = fields.get(0);
    return file.keys(layout.keyFingerprint())
        .filter(unused -> layout.key().indexOf(field) == 0)
        .or(
            () ->
                file.deletionVector() == null
                    ? table.keyRange(file, "", List.of(layout.columns().get(field).name()))
                    : Optional.empty());
  }
}
