package io.tailrace.pipeline.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.event.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.TimeZone;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each value goes once through the snapshot and once through the changes. */
class TypesTest extends ModesTest {
  private record Sample(String type, String literal, String deltaType, String stored) {}

  private static final String NINES = "9".repeat(38);
  private static final String TINIEST = "0." + "0".repeat(37) + "1";

  @Test
  void numbersKeepEveryDigit() {
    assertBothPaths(
        """
        bit | 1 | boolean | true
        bit | 0 | boolean | false
        tinyint | 200 | short | 200
        smallint | -32768 | short | -32768
        int | -2147483648 | integer | -2147483648
        bigint | 9007199254740993 | long | 9007199254740993
        money | -922337203685477.5808 | decimal(19,4) | -922337203685477.5808
        smallmoney | 214748.3647 | decimal(10,4) | 214748.3647
        decimal(38,0) | %1$s | decimal(38,0) | %1$s
        decimal(38,0) | -%1$s | decimal(38,0) | -%1$s
        decimal(38,38) | %2$s | decimal(38,38) | %2$s
        numeric(18,2) | -9999999999999999.99 | decimal(18,2) | -9999999999999999.99
        numeric(1,0) | 0 | decimal(1,0) | 0
        real | 0.1 | float | 0.1
        float(24) | 3.4E38 | float | 3.4E38
        float | 1.7976931348623157E308 | double | 1.7976931348623157E308
        float | 0.30000000000000004E0 | double | 0.30000000000000004"""
            .formatted(NINES, TINIEST));
  }

  @ParameterizedTest
  @ValueSource(strings = {"America/New_York", "Pacific/Kiritimati"})
  void datesAndTimesKeepTheirRangeInAnyZone(String jvmZone) {
    TimeZone before = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone(jvmZone));
    try {
      assertBothPaths(
          """
          datetime | '2024-02-29T23:59:59.997' | timestamp_ntz | 2024-02-29T23:59:59.997
          datetime | '1753-01-01T00:00:00.003' | timestamp_ntz | 1753-01-01T00:00:00.003
          datetime | '2024-03-10T02:30:00' | timestamp_ntz | 2024-03-10T02:30
          smalldatetime | '2079-06-06T23:59:00' | timestamp_ntz | 2079-06-06T23:59
          datetime2(7) | '9999-12-31 23:59:59.9999999' | timestamp_ntz | 9999-12-31T23:59:59.999999
          datetime2(7) | '1969-12-31 23:59:59.9999999' | timestamp_ntz | 1969-12-31T23:59:59.999999
          datetime2(0) | '2024-03-10 02:30:00' | timestamp_ntz | 2024-03-10T02:30
          datetime2(3) | '1582-10-10 01:02:03.004' | timestamp_ntz | 1582-10-10T01:02:03.004
          time(7) | '23:59:59.1234567' | string | 23:59:59.123456700
          time(0) | '00:00:00' | string | 00:00:00.000000000
          date | '0001-01-01' | date | 0001-01-01
          date | '1582-10-10' | date | 1582-10-10
          date | '9999-12-31' | date | 9999-12-31
          datetimeoffset(7) | '2024-06-01 00:15:00.1200000 +05:45' | timestamp | 2024-05-31T18:30:00.120Z
          datetimeoffset(0) | '1582-10-10 00:00:00 -14:00' | timestamp | 1582-10-10T14:00:00Z
          datetimeoffset(3) | '1500-03-01 00:30:00.5 +01:00' | timestamp | 1500-02-28T23:30:00.500Z""");
    } finally {
      TimeZone.setDefault(before);
    }
  }

  @Test
  void textAndBytesArriveAsStored() {
    assertBothPaths(
        """
        varchar(10) | 'café' | string | café
        nchar(2) | N'日本' | string | 日本
        nvarchar(10) | N'it''s' | string | it's
        varchar(max) | 'long' | string | long
        nvarchar(max) | N'長い' | string | 長い
        text | 'old' | string | old
        ntext | N'älter' | string | älter
        sysname | N'name' | string | name
        uniqueidentifier | '01020304-0506-0708-090a-0000000000ff' | string | 01020304-0506-0708-090A-0000000000FF
        binary(3) | 0x01 | binary | 010000
        varbinary(4) | 0x00FF | binary | 00FF
        varbinary(max) | 0xCAFE | binary | CAFE
        image | 0xBEEF | binary | BEEF""");
  }

  @Test
  void unusualTypesAreCarried() {
    source.sql(
        "CREATE TYPE dbo.weight FROM decimal(9,3)", "CREATE TYPE dbo.label FROM nvarchar(5)");
    assertBothPaths(
        """
        hierarchyid | '/2/7/' | string | /2/7/
        geography | geography::Point(10, 20, 4269) | binary | 0101000020AD10000000000000000034400000000000002440
        geometry | geometry::STGeomFromText('POINT (1 2)', 0) | binary | 010100002000000000000000000000F03F0000000000000040
        geometry | geometry::STGeomFromText('POINT (1 2 1 2)', 7) | binary | 01010000E007000000000000000000F03F0000000000000040000000000000F03F0000000000000040
        sql_variant | CAST(42 AS int) | string | 42
        sql_variant | CAST(N'é' AS nvarchar(5)) | string | é
        sql_variant | CAST('2024-02-29T23:59:59.997' AS datetime) | string | 2024-02-29 23:59:59.997
        sql_variant | CAST(1.2345 AS money) | string | 1.2345
        sql_variant | CAST(0x0AFF AS varbinary(2)) | string | 0x0AFF
        xml | '<a b="1"/>' | string | <a b="1"/>
        dbo.weight | 1.250 | decimal(9,3) | 1.250
        dbo.label | N'tag' | string | tag""");
  }

  @Test
  void aRowVersionIsItsEightBytes() {
    source.table(
        "t", "id int PRIMARY KEY, v int, stamp rowversion", "INSERT t (id) VALUES (1), (2)");
    everyMode("t");
    load();
    source.sql("INSERT t (id) VALUES (3)", "UPDATE t SET v = 1 WHERE id = 2");
    rig.run();

    assertThat(lake.schema("SCD_TYPE_1/t")).contains("stamp binary");
    assertEveryMode("t", "id,v,stamp", source.rows("SELECT * FROM t").toArray(String[]::new));
  }

  @Test
  void codePagesEmojiAndNulSurvive() throws Exception {
    reopen("COLLATE Cyrillic_General_CI_AS", null);
    String insert = "INSERT t VALUES (%d, N'Ёж', N'🚂', N'a' + NCHAR(0) + N'b', '', 'ab', N'Ω')";
    source.table(
        "t",
        "id int PRIMARY KEY, a varchar(5), b nvarchar(5), c nvarchar(5), d varchar(5),"
            + " e char(4) NOT NULL, greek varchar(5) COLLATE Greek_CI_AS",
        insert.formatted(1));
    everyMode("t");
    load();
    assertThat(rig.events)
        .extracting(Event::message)
        .filteredOn(text -> text.contains("collation"))
        .isNotEmpty()
        .allMatch(text -> text.contains("Column greek"));
    source.sql(insert.formatted(2));
    rig.run();

    assertEveryMode("t", "id,a,b,c,d,e,greek", "1,Ёж,🚂,a\0b,,ab  ,Ω", "2,Ёж,🚂,a\0b,,ab  ,Ω");
  }

  /**
   * A column's first value that is not ASCII is fetched a second time, after its packet has gone.
   */
  @ParameterizedTest
  @ValueSource(strings = {"Latin1_General_CI_AS", "Latin1_General_100_CI_AS_SC_UTF8"})
  void textThatTurnsFromAsciiKeepsEveryRow(String collation) throws Exception {
    reopen("COLLATE " + collation, null);
    String filler = "x".repeat(20_000);
    List<String> values = List.of("plain", "", "5 €", "after");
    List<String> inserts = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    for (int id = 0; id < 2 * values.size(); id++) {
      String value = values.get(id % values.size());
      inserts.add(
          "INSERT t VALUES (%1$d, N'%2$s', N'%2$s%3$s', N'%2$s%3$s')".formatted(id, value, filler));
      expected.add("%1$d,%2$s,%2$s%3$s,%2$s%3$s".formatted(id, value, filler));
    }
    source.table(
        "t",
        "id int PRIMARY KEY, a varchar(9), b varchar(max), c nvarchar(max)",
        inserts.subList(0, values.size()).toArray(String[]::new));
    everyMode("t");
    load();
    source.sql(inserts.subList(values.size(), inserts.size()).toArray(String[]::new));
    rig.run();

    assertEveryMode("t", "id,a,b,c", expected.toArray(String[]::new));
  }

  @Test
  void computedColumnsAreLeftOutAndHiddenOnesKept() {
    source.table(
        "line",
        """
        id int PRIMARY KEY, qty int, twice AS qty * 2 PERSISTED, extra int SPARSE NULL,
        since datetime2 GENERATED ALWAYS AS ROW START HIDDEN NOT NULL,
        till datetime2 GENERATED ALWAYS AS ROW END HIDDEN NOT NULL, PERIOD FOR SYSTEM_TIME (since, till)""",
        "INSERT line (id, qty) VALUES (1, 3)");
    everyMode("line");
    load();
    assertThat(rig.events)
        .extracting(Event::message)
        .anyMatch(text -> text.contains("Column twice of dbo.line is computed"));
    source.sql("INSERT line (id, qty, extra) VALUES (2, 4, 9)");
    rig.run();

    assertThat(lake.schema("SCD_TYPE_1/line"))
        .containsExactly(
            "id integer",
            "qty integer",
            "extra integer",
            "since timestamp_ntz",
            "till timestamp_ntz");
    assertEveryMode(
        "line",
        "id,qty,extra,till",
        "1,3,null,9999-12-31T23:59:59.999999",
        "2,4,9,9999-12-31T23:59:59.999999");
    assertThat(lake.rows("SCD_TYPE_1/line", "since")).hasSize(2).doesNotContain("null");
  }

  @Test
  void aComputedKeyIsRefused() {
    source.table("t", "v int NOT NULL, k AS v + 1 PERSISTED NOT NULL, PRIMARY KEY (k)");

    assertThat(rig.stop("dbo.t")).hasMessageContainingAll("column k", "computed");
    assertThat(lake.has("dbo/t")).isFalse();
  }

  /** Row 1 is in the snapshot, row 2 is inserted, row 3 is updated from nulls, row 4 stays null. */
  private void assertBothPaths(String table) {
    List<Sample> samples =
        table
            .lines()
            .map(line -> line.split(" \\| "))
            .map(part -> new Sample(part[0], part[1], part[2], part[3]))
            .toList();
    String names = join(samples, (name, sample) -> name);
    String literals = join(samples, (name, sample) -> sample.literal());
    source.table(
        "t",
        "id int PRIMARY KEY, "
            + join(samples, (name, sample) -> name + " " + sample.type() + " NULL"),
        "INSERT t VALUES (1, " + literals + ")",
        "INSERT t (id) VALUES (3), (4)");
    everyMode("t");
    load();
    source.sql(
        "INSERT t VALUES (2, " + literals + ")",
        "UPDATE t SET "
            + join(samples, (name, sample) -> name + " = " + sample.literal())
            + " WHERE id = 3");
    rig.run();

    String stored = join(samples, (name, sample) -> sample.stored());
    assertThat(String.join(",", lake.schema("SCD_TYPE_1/t")))
        .isEqualTo(
            "id integer," + join(samples, (name, sample) -> name + " " + sample.deltaType()));
    assertEveryMode(
        "t",
        "id," + names,
        "1," + stored,
        "2," + stored,
        "3," + stored,
        "4" + ",null".repeat(samples.size()));
  }

  private static String join(List<Sample> samples, BiFunction<String, Sample, String> part) {
    return IntStream.range(0, samples.size())
        .mapToObj(i -> part.apply("c" + i, samples.get(i)))
        .collect(Collectors.joining(","));
  }
}
