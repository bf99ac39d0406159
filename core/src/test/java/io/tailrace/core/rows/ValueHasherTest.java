package io.tailrace.core.rows;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.model.HashKey;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ValueHasherTest {
  private final ValueHasher hasher = new ValueHasher(new HashKey("Jefe").newMac());

  @Test
  void givesTheSecondExampleOfRfc4231() {
    assertThat(hash(DataType.STRING, "what do ya want for nothing?"))
        .isEqualTo("5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
  }

  static Stream<Arguments> texts() {
    return Stream.of(
        Arguments.of(DataType.BOOLEAN, true, "1"),
        Arguments.of(DataType.SHORT, -7, "-7"),
        Arguments.of(DataType.LONG, 1200, "1200"),
        Arguments.of(DataType.decimal(9, 2), new BigDecimal("1200.00"), "1200"),
        Arguments.of(DataType.decimal(9, 2), new BigDecimal("0.00"), "0"),
        Arguments.of(DataType.decimal(38, 10), new BigDecimal("-0.00000005"), "-0.00000005"),
        Arguments.of(DataType.FLOAT, 0.1f, "0.1"),
        Arguments.of(DataType.DOUBLE, Double.parseDouble("2e23"), "200000000000000000000000"),
        Arguments.of(DataType.DOUBLE, 0.1 + 0.2, "0.30000000000000004"),
        Arguments.of(DataType.DOUBLE, -0.0, "0"),
        Arguments.of(DataType.STRING, "Åsa  ", "Åsa  "),
        Arguments.of(DataType.BINARY, new byte[] {0, -1}, "0x00FF"),
        Arguments.of(DataType.BINARY, new byte[20_000], "0x" + "00".repeat(20_000)),
        Arguments.of(DataType.DATE, LocalDate.of(1, 2, 3), "0001-02-03"),
        Arguments.of(
            DataType.TIMESTAMP_NTZ, LocalDateTime.of(2026, 1, 2, 3, 4), "2026-01-02 03:04:00"),
        Arguments.of(
            DataType.TIMESTAMP,
            Instant.parse("1969-12-31T23:59:59.120Z"),
            "1969-12-31 23:59:59.12"));
  }

  @ParameterizedTest(name = "{index} {0}")
  @MethodSource("texts")
  void eachTypeHashesAsItsDocumentedText(DataType type, Object value, String text) {
    assertThat(ValueText.of(vector(type, value), 0)).isEqualTo(text);
    assertThat(hash(type, value)).isEqualTo(hasher.hash(text));
  }

  @Test
  void nullStaysNullAndEmptyTextDoesNot() {
    assertThat(hash(DataType.STRING, null)).isNull();
    assertThat(hash(DataType.STRING, "")).isEqualTo(hasher.hash(""));
  }

  private Object hash(DataType type, Object value) {
    return Values.get(hasher.hash(vector(type, value)), 0);
  }

  private static Vector vector(DataType type, Object value) {
    Vector values = new Vector(type);
    Values.add(values, value);
    return values;
  }
}
