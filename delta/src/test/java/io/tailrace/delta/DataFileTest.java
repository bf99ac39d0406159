package io.tailrace.delta;

import static io.tailrace.delta.Tables.FIELDS;
import static io.tailrace.delta.Tables.FOLDER;
import static io.tailrace.delta.Tables.PLAIN;
import static io.tailrace.delta.Tables.adding;
import static io.tailrace.delta.Tables.batch;
import static io.tailrace.delta.Tables.commit;
import static io.tailrace.delta.Tables.drain;
import static io.tailrace.delta.Tables.numbered;
import static io.tailrace.delta.Tables.read;
import static io.tailrace.delta.Tables.row;
import static io.tailrace.delta.Tables.rowSet;
import static io.tailrace.delta.Tables.spelled;
import static io.tailrace.delta.Tables.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.management.ThreadMXBean;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.rows.ColumnBatch;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Field;
import io.tailrace.core.rows.Key;
import io.tailrace.core.rows.KeyEncoder;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.core.rows.Vector;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.RowSet;
import io.tailrace.core.spi.Storage;
import io.tailrace.delta.log.Json;
import io.tailrace.parquet.Codec;
import io.tailrace.storage.LocalStorage;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;

class DataFileTest {
  private Storage storage;

  @BeforeProperty
  void createFolder() throws IOException {
    storage = new LocalStorage(Files.createTempDirectory("tailrace-data-file"));
  }

  @AfterProperty
  void deleteFolder() throws IOException {
    storage.delete("");
  }

  @Property(tries = 25, seed = "17", shrinking = ShrinkingMode.OFF)
  void everyTypeComesBackExactly(@ForAll long seed, @ForAll Codec codec) {
    Random random = new Random(seed);
    DeltaSchema format =
        DeltaSchema.of(
            Optional.empty(),
            RandomRows.FIELDS,
            Map.of("delta.parquet.compression.codec", codec.name()));
    int count = random.nextInt(4) == 0 ? 20_000 : random.nextInt(300);
    List<List<Object>> rows = RandomRows.rows(random, format.fields(), count);
    DataFile file;
    try (DataFileWriter writer = DataFileWriter.create(storage, FOLDER, format)) {
      for (int from = 0; from < count; ) {
        int to = from + 1 + random.nextInt(count - from);
        writer.write(batch(format.fields(), rows.subList(from, to)));
        from = to;
      }
      file = writer.finish();
    }
    assertThat(spelled(read(storage, format, file))).isEqualTo(spelled(rows));

    RowSet only = new RowSet();
    List<List<Object>> expected = new ArrayList<>();
    for (int i = random.nextInt(9); i < count; i += 1 + random.nextInt(2) * random.nextInt(count)) {
      only.add(i);
      expected.add(row(rows.get(i).get(6), rows.get(i).get(0), (long) i));
    }
    assertThat(
            spelled(drain(DataFileReader.open(storage, FOLDER, format, file, List.of(6, 0), only))))
        .isEqualTo(spelled(expected));
  }

  @Property(tries = 400, seed = "37", shrinking = ShrinkingMode.OFF)
  void boundsFromStatisticsAndTagsHoldEveryKey(@ForAll long seed) {
    Random random = new Random(seed);
    List<Field> fields = new ArrayList<>(RandomRows.FIELDS);
    Collections.shuffle(fields, random);
    DeltaSchema format = DeltaSchema.of(Optional.empty(), fields.subList(0, 3), Map.of());
    List<List<Object>> rows = RandomRows.rows(random, format.fields(), 1 + random.nextInt(6));
    DataFile file = write(storage, format, rows);
    KeyRange range = KeyBounds.of(file.statistics(), format.leaves()).orElse(KeyRange.ALL);
    Vector keys = KeyEncoder.encode(batch(format.fields(), rows).columns());
    for (int i = 0; i < keys.size(); i++) {
      Key key = Key.at(keys, i);
      assertThat(key).isBetween(range.first(), range.last());
      Key longKey = Key.parse(key.toString().repeat(100));
      KeyRange cut = file.withKeys("v1", new KeyRange(longKey, longKey)).keys("v1").orElseThrow();
      assertThat(longKey).isBetween(cut.first(), cut.last());
    }
  }

  @Example
  void aTagCountsOnlyForItsLayoutAndStatisticsStillPrune() {
    DataFile file = write(storage, PLAIN, numbered(10, 20)).withKeys("old", KeyRange.ALL);
    DeltaSnapshot table = commit(storage, null, adding(PLAIN, "{}", file));
    Vector keys = KeyEncoder.encode(List.of(batch(FIELDS, numbered(9, 21)).column(0)));

    assertThat(table.keyRange(file, "old", List.of("id"))).contains(KeyRange.ALL);
    assertThat(table.keyRange(file, "new", List.of())).isEmpty();
    assertThat(table.keyRange(file, "new", List.of("id")))
        .contains(new KeyRange(Key.at(keys, 1), Key.at(keys, 10).aboveExtensions()));
  }

  @Example
  void statisticsAreExactOrWiderOrAbsent() {
    DeltaSchema format =
        DeltaSchema.of(
            Optional.empty(),
            List.of(
                new Field("time", DataType.TIMESTAMP_NTZ),
                new Field("number", DataType.decimal(38, 0)),
                new Field("text", DataType.STRING),
                new Field("ratio", DataType.DOUBLE)),
            Map.of());
    BigDecimal nines = new BigDecimal("9".repeat(38));
    List<List<Object>> rows =
        List.of(
            row(LocalDateTime.parse("2024-07-01T12:00:00.000900"), nines, "z".repeat(100), 1.0),
            row(LocalDateTime.parse("0001-01-01T00:00"), nines.negate(), null, Double.NaN));

    JsonNode statistics = Json.parse(write(storage, format, rows).statistics());

    assertThat(Json.text(statistics.path("minValues")))
        .isEqualTo(
            "{\"time\":\"0001-01-01T00:00:00.000000\",\"number\":-%s,\"text\":\"%s\"}",
            nines, "z".repeat(32));
    assertThat(Json.text(statistics.path("maxValues")))
        .isEqualTo(
            "{\"time\":\"2024-07-01T12:00:00.000900\",\"number\":%s,\"text\":\"%s{\"}",
            nines, "z".repeat(31));
    assertThat(statistics.at("/nullCount/text").asInt()).isEqualTo(1);
  }

  @Example
  void aZeroBoundKeepsItsSign() {
    DeltaSchema format =
        DeltaSchema.of(
            Optional.empty(),
            List.of(new Field("up", DataType.DOUBLE), new Field("down", DataType.DOUBLE)),
            Map.of());

    assertThat(write(storage, format, List.of(row(0.0, -0.0), row(1.0, -1.0))).statistics())
        .contains(
            "\"minValues\":{\"up\":0.0,\"down\":-1.0}", "\"maxValues\":{\"up\":1.0,\"down\":-0.0}");
  }

  /** The first column keeps its dictionary, the second outgrows it, and the third never has one. */
  @Property(tries = 8, seed = "5", shrinking = ShrinkingMode.OFF)
  void boundsCoverDictionariesAndPlainPages(@ForAll long seed) {
    Random random = new Random(seed);
    List<Field> fields =
        List.of(
            new Field("few", DataType.STRING),
            new Field("growing", DataType.STRING),
            new Field("many", DataType.LONG));
    List<List<Object>> rows = new ArrayList<>();
    for (int i = 0; i < 30_000; i++) {
      rows.add(
          row(
              i % 10 == 0 ? null : "v" + random.nextInt(50),
              i < 10_000 ? "a" + random.nextInt(50) : "b" + random.nextInt(),
              random.nextLong()));
    }

    DeltaSchema format = DeltaSchema.of(Optional.empty(), fields, Map.of());
    JsonNode statistics = Json.parse(write(storage, format, rows).statistics());

    for (int i = 0; i < fields.size(); i++) {
      int column = i;
      List<String> sorted =
          rows.stream()
              .map(row -> row.get(column))
              .filter(Objects::nonNull)
              .sorted()
              .map(Object::toString)
              .toList();
      String name = fields.get(i).name();
      assertThat(statistics.at("/minValues/" + name).asText()).isEqualTo(sorted.get(0));
      assertThat(statistics.at("/maxValues/" + name).asText())
          .isEqualTo(sorted.get(sorted.size() - 1));
      assertThat(statistics.at("/nullCount/" + name).asInt())
          .isEqualTo(rows.size() - sorted.size());
    }
  }

  @Example
  void largeValuesComeOneToABatchAcrossRowGroups() {
    DeltaSchema format =
        DeltaSchema.of(Optional.empty(), List.of(new Field("image", DataType.BINARY)), Map.of());
    byte[] value = new byte[50 << 20];
    new SplittableRandom(1).nextBytes(value);
    DataFile file;
    try (DataFileWriter writer = DataFileWriter.create(storage, FOLDER, format)) {
      for (byte i = 0; i < 3; i++) {
        value[0] = i;
        writer.write(batch(format.fields(), List.of(row((Object) value))));
      }
      file = writer.finish();
    }
    try (var reader =
        DataFileReader.open(storage, FOLDER, format, file, List.of(0), rowSet(1, 2))) {
      for (byte i = 1; i < 3; i++) {
        value[0] = i;
        ColumnBatch batch = reader.next();
        assertThat(batch.rowCount()).isEqualTo(1);
        assertThat(batch.column(0).compareBytes(0, value)).isZero();
      }
      assertThat(reader.next()).isNull();
    }
  }

  @Example
  void damageIsReportedOnlyForThePagesThatAreRead() throws IOException {
    DataFile file = write(storage, PLAIN, numbered(0, 20_000));
    String path = FOLDER + "/" + file.path();
    byte[] content = storage.read(path).orElseThrow();
    content[1000] ^= 1;
    storage.replace(path, content);

    assertThatThrownBy(() -> read(storage, PLAIN, file))
        .hasFieldOrPropertyWithValue("code", ErrorCode.STATE_DAMAGED)
        .hasMessageContainingAll(file.path(), "checksum");
    assertThat(drain(DataFileReader.open(storage, FOLDER, PLAIN, file, List.of(0), rowSet(19_999))))
        .containsExactly(row(19_999L, 19_999L));
  }

  @Example
  void aTinyFileOfManyColumnsTakesLessThanAMegabyte() {
    List<Field> fields =
        IntStream.range(0, 100).mapToObj(i -> new Field("c" + i, DataType.STRING)).toList();
    DeltaSchema wide = DeltaSchema.of(Optional.empty(), fields, Map.of());
    List<List<Object>> rows = List.of(Collections.nCopies(fields.size(), "value"));
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    // The first file also loads classes.
    Tables.write(storage, wide, rows);
    long before = threads.getCurrentThreadAllocatedBytes();
    Tables.write(storage, wide, rows);

    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(1_000_000);
  }

  @Example
  void anUnfinishedFileIsRemoved() throws IOException {
    try (DataFileWriter writer = DataFileWriter.create(storage, FOLDER, PLAIN)) {
      writer.write(batch(FIELDS, numbered(0, 3)));
      assertThat(DataFileWriter.wrote(storage.list(FOLDER).get(0).path())).isTrue();
    }
    assertThat(storage.list(FOLDER)).isEmpty();
    assertThat(DataFileWriter.wrote("tailrace-lake/part-0.parquet")).isFalse();
  }
}
