package io.tailrace.simulator.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.microsoft.sqlserver.jdbc.Geography;
import com.microsoft.sqlserver.jdbc.Geometry;
import com.microsoft.sqlserver.jdbc.SQLServerPreparedStatement;
import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.Conversions;
import io.tailrace.simulator.value.Shape;
import io.tailrace.simulator.value.Spatial;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import io.tailrace.simulator.value.Values;
import io.tailrace.simulator.value.Variant;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Microsoft's driver is the judge of every encoding. */
class WireTypesTest {
  private static final EchoEngine ENGINE = new EchoEngine();
  private static final String GUID = "6F9619FF-8B86-D011-B42D-00C04FC964FF";
  private static TdsServer server;
  private static Connection connection;

  @BeforeAll
  static void start() throws Exception {
    server = ENGINE.listen();
    connection = EchoEngine.connect(server, "encrypt=false");
  }

  @AfterAll
  static void stop() throws SQLException {
    connection.close();
    server.close();
  }

  static Stream<Arguments> values() {
    String nines = "9".repeat(38);
    return Stream.of(
        arguments(SqlType.BIT, "1", true),
        arguments(SqlType.TINYINT, "200", (short) 200),
        arguments(SqlType.SMALLINT, "-32768", Short.MIN_VALUE),
        arguments(SqlType.INT, "-2147483648", Integer.MIN_VALUE),
        arguments(SqlType.BIGINT, "9007199254740993", 9007199254740993L),
        arguments(SqlType.decimal(38, 0), "-" + nines, new BigDecimal("-" + nines)),
        arguments(SqlType.decimal(38, 38), "0." + "0".repeat(37) + "1", new BigDecimal("1e-38")),
        arguments(SqlType.numeric(9, 3), "1.25", new BigDecimal("1.250")),
        arguments(SqlType.numeric(19, 0), "9".repeat(19), new BigDecimal("9".repeat(19))),
        arguments(SqlType.numeric(28, 0), "9".repeat(28), new BigDecimal("9".repeat(28))),
        arguments(SqlType.MONEY, "-922337203685477.5808", new BigDecimal("-922337203685477.5808")),
        arguments(SqlType.SMALLMONEY, "214748.3647", new BigDecimal("214748.3647")),
        arguments(SqlType.REAL, "0.1", 0.1f),
        arguments(SqlType.FLOAT, "-1.79e308", -1.79e308),
        arguments(SqlType.DATE, "0001-01-01", LocalDate.of(1, 1, 1)),
        arguments(SqlType.time(0), "01:02:03", LocalTime.of(1, 2, 3)),
        arguments(SqlType.time(4), "01:02:03.4567", LocalTime.parse("01:02:03.4567")),
        arguments(SqlType.time(7), "23:59:59.9999999", LocalTime.parse("23:59:59.9999999")),
        arguments(
            SqlType.SMALLDATETIME, "2079-06-06 23:59", LocalDateTime.parse("2079-06-06T23:59")),
        arguments(
            SqlType.DATETIME,
            "1753-01-01 08:00:00.007",
            LocalDateTime.parse("1753-01-01T08:00:00.007")),
        arguments(
            SqlType.datetime2(7),
            "9999-12-31 23:59:59.9999999",
            LocalDateTime.parse("9999-12-31T23:59:59.9999999")),
        arguments(
            SqlType.datetimeoffset(7),
            "2024-06-01 00:15:00.12 +05:45",
            OffsetDateTime.parse("2024-06-01T00:15:00.12+05:45")),
        arguments(
            SqlType.datetimeoffset(0),
            "2024-06-01 23:15 -14:00",
            OffsetDateTime.parse("2024-06-01T23:15-14:00")),
        arguments(SqlType.character(4), "a€", "a€  "),
        arguments(SqlType.varchar(4), "", ""),
        arguments(collated("Cyrillic_General_CI_AS"), "Ёж", "Ёж"),
        arguments(collated("Greek_CI_AS"), "ΩЖ", "Ω?"),
        arguments(collated("Japanese_CI_AS"), "日本語", "日本語"),
        arguments(collated("Latin1_General_100_CI_AS_SC_UTF8"), "é🚂", "é🚂"),
        arguments(collated("Latin1_General_BIN2"), "é", "é"),
        arguments(SqlType.nchar(3), "🚂", "🚂 "),
        arguments(SqlType.nvarchar(3), "a\0b", "a\0b"),
        arguments(SqlType.varchar(SqlType.MAX), "", ""),
        arguments(SqlType.nvarchar(SqlType.MAX), "ж".repeat(70_000), "ж".repeat(70_000)),
        arguments(SqlType.of(TypeKind.TEXT), "é".repeat(9000), "é".repeat(9000)),
        arguments(SqlType.of(TypeKind.NTEXT), "", ""),
        arguments(SqlType.of(TypeKind.IMAGE), "ab", new byte[] {97, 98}),
        arguments(SqlType.binary(3), "ab", new byte[] {97, 98, 0}),
        arguments(SqlType.varbinary(3), "", new byte[0]),
        arguments(SqlType.varbinary(SqlType.MAX), "\0".repeat(9000), new byte[9000]),
        arguments(SqlType.ROWVERSION, "", new byte[8]),
        arguments(SqlType.UNIQUEIDENTIFIER, GUID, GUID),
        arguments(SqlType.XML, "<a b='1'></a>", "<a b=\"1\"/>"),
        arguments(SqlType.HIERARCHYID, "/1/1/", new byte[] {0x5A, (byte) 0xC0}));
  }

  private static SqlType collated(String collation) {
    return SqlType.varchar(10).withCollation(Collation.named(collation));
  }

  private static Object parse(SqlType type, String text) {
    boolean viaVarchar = type.kind().isBinary();
    return Conversions.explicit(
            viaVarchar ? SqlType.varchar(SqlType.MAX) : SqlType.nvarchar(SqlType.MAX), type)
        .convert(text);
  }

  private static ResultSet select(List<SqlType> types, Object... row) throws SQLException {
    ENGINE.answer = sink -> EchoEngine.select(sink, types, row);
    ResultSet result = connection.createStatement().executeQuery("any");
    assertThat(result.next()).isTrue();
    return result;
  }

  @ParameterizedTest(name = "{index}: {0}")
  @MethodSource("values")
  void theDriverReadsTheValueAndNull(SqlType type, String text, Object expected)
      throws SQLException {
    try (ResultSet result = select(List.of(type, type, SqlType.INT), parse(type, text), null, 7)) {
      assertThat(result.getMetaData().getColumnTypeName(1)).isEqualTo(type.kind().sqlName());
      assertThat(result.getObject(1, expected.getClass())).isEqualTo(expected);
      assertThat(result.getObject(2)).isNull();
      assertThat(result.getInt(3)).isEqualTo(7);
    }
  }

  static Stream<Arguments> variants() {
    return Stream.of(
        arguments(SqlType.BIT, "1", true),
        arguments(SqlType.INT, "42", 42),
        arguments(SqlType.BIGINT, "42", 42L),
        arguments(SqlType.decimal(9, 3), "-1.25", new BigDecimal("-1.250")),
        arguments(SqlType.MONEY, "1.25", new BigDecimal("1.2500")),
        arguments(SqlType.FLOAT, "0.1", 0.1),
        arguments(
            SqlType.DATETIME,
            "2024-01-02 03:04:05.007",
            Timestamp.valueOf("2024-01-02 03:04:05.007")),
        arguments(
            SqlType.datetime2(3),
            "2024-01-02 03:04:05.006",
            Timestamp.valueOf("2024-01-02 03:04:05.006")),
        arguments(SqlType.varchar(5), "é", "é"),
        arguments(SqlType.nvarchar(5), "ж", "ж"),
        arguments(SqlType.varbinary(5), "a", new byte[] {97}),
        arguments(SqlType.UNIQUEIDENTIFIER, GUID, GUID));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("variants")
  void aVariantKeepsItsBaseType(SqlType type, String text, Object expected) throws SQLException {
    try (ResultSet result =
        select(
            List.of(SqlType.SQL_VARIANT, SqlType.SQL_VARIANT),
            new Variant(type, parse(type, text)),
            null)) {
      assertThat(result.getObject(1)).isEqualTo(expected);
      assertThat(result.getObject(2)).isNull();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "POINT (20 10)",
        "POINT (1 2 3 4)",
        "POINT EMPTY",
        "LINESTRING (0 0, 1 1)",
        "LINESTRING (0 0, 1 1, 2 0.5)",
        "POLYGON ((0 0, 9 0, 9 9, 0 0), (5 1, 6 2, 6 1, 5 1))",
        "MULTIPOINT ((1 2), (3 4))",
        "MULTIPOLYGON (((0 0, 9 0, 9 9, 0 0)), ((20 20, 29 20, 29 29, 20 20)))",
        "GEOMETRYCOLLECTION (POINT (1 2), LINESTRING (0 0, 1 1))"
      })
  void theDriverDecodesSpatialValues(String text) throws SQLException {
    SqlType round = SqlType.of(TypeKind.GEOGRAPHY);
    SqlType flat = SqlType.of(TypeKind.GEOMETRY);
    try (ResultSet result = select(List.of(round, flat), parse(round, text), parse(flat, text))) {
      Geography geography = Geography.deserialize(result.getBytes(1));
      assertThat(geography.getSrid()).isEqualTo(4326);
      assertThat(geography.asTextZM()).isEqualToIgnoringWhitespace(text);
      assertThat(Geometry.deserialize(result.getBytes(2)).asTextZM())
          .isEqualToIgnoringWhitespace(text);
    }
    assertThat(
            Values.display(
                SqlType.nvarchar(100),
                Conversions.explicit(round, SqlType.nvarchar(100)).convert(parse(round, text))))
        .isEqualTo(text);
  }

  static Stream<Object> parameters() {
    return Stream.of(
        true,
        (short) -5,
        7,
        Long.MIN_VALUE,
        new BigDecimal("-12345678901234567890.123"),
        0.1f,
        0.1,
        "",
        "é🚂",
        "ж".repeat(9000),
        new byte[] {1, -1},
        new byte[9000],
        LocalDate.of(2024, 2, 29),
        LocalDateTime.parse("2024-03-10T02:30:00.1234567"),
        OffsetDateTime.parse("2024-06-01T00:15:00.12+05:45"),
        UUID.fromString(GUID));
  }

  /** The driver uses sp_executesql, then sp_prepexec, then sp_execute. */
  @ParameterizedTest(name = "{index}")
  @MethodSource("parameters")
  void aParameterArrivesUnchangedInEveryKindOfCall(Object value) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement("SELECT ?, ?")) {
      for (int execution = 0; execution < 3; execution++) {
        statement.setObject(1, value);
        statement.setString(2, null);
        try (ResultSet result = statement.executeQuery()) {
          result.next();
          assertThat(result.getObject(1, value.getClass())).isEqualTo(value);
          assertThat(result.getObject(2)).isNull();
        }
      }
    }
  }

  @Test
  void spatialParametersArriveUnchanged() throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement("SELECT ?")) {
      statement
          .unwrap(SQLServerPreparedStatement.class)
          .setGeography(1, Geography.point(10, 20, 4269));
      try (ResultSet result = statement.executeQuery()) {
        result.next();
        assertThat(result.getBytes(1))
            .isEqualTo(new Spatial(TypeKind.GEOGRAPHY, 4269, Shape.point(20, 10)).bytes());
      }
    }
  }
}
