package io.tailrace.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Values;
import io.tailrace.core.rows.Vector;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Map;
import org.apache.parquet.format.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LegacyCalendarTest {
  private static final String LEGACY = "org.apache.spark.legacyDateTime";

  /** The days are those that {@code java.sql.Date} counts, by the Julian calendar before 1582. */
  @ParameterizedTest
  @CsvSource({
    "-719164,0001-01-01",
    "-354281,0999-12-31",
    "-171596,1500-03-01",
    "-141428,1582-10-04",
    "-141427,1582-10-15",
    "0,1970-01-01"
  })
  void aDayKeepsTheDateThatSparkShows(long stored, LocalDate date) throws IOException {
    assertThat(
            corrected(
                Map.of(LegacyCalendar.SPARK_VERSION, "3.5.5", LEGACY, ""), DataType.DATE, stored))
        .isEqualTo(date.toEpochDay());
  }

  @ParameterizedTest
  @CsvSource({
    "2.4.8,INT64,true",
    "3.0.1,INT64,false",
    "3.0.1,INT96,true",
    "3.5.0,INT96,false",
    "10.0.0,INT64,false"
  })
  void onlyOldVersionsOfSparkImplyIt(String version, Type stored, boolean legacy) {
    assertThat(
            LegacyCalendar.of(
                    Map.of(LegacyCalendar.SPARK_VERSION, version), stored, DataType.TIMESTAMP)
                .isPresent())
        .isEqualTo(legacy);
  }

  @Test
  void anEarlyTimeIsCorrectedOnlyWhereItsZoneLeavesNoDoubt() throws IOException {
    long stored = -719_164 * 86_400_000_000L;
    long of1900 = Values.micros(Instant.parse("1900-01-01T00:00:00Z"));

    assertThat(Values.instant(corrected(inZone("UTC"), DataType.TIMESTAMP, stored)))
        .isEqualTo("0001-01-01T00:00:00Z");
    assertThat(corrected(inZone("Europe/Lisbon"), DataType.TIMESTAMP, of1900)).isEqualTo(of1900);
    assertThatThrownBy(() -> corrected(inZone("Europe/Lisbon"), DataType.TIMESTAMP, of1900 - 1))
        .isInstanceOf(UnsupportedFileException.class);
  }

  private static Map<String, String> inZone(String zone) {
    return Map.of(
        LegacyCalendar.SPARK_VERSION, "3.5.5", LEGACY, "", "org.apache.spark.timeZone", zone);
  }

  private static long corrected(Map<String, String> notes, DataType type, long stored)
      throws IOException {
    Vector values = new Vector(type);
    values.addLong(stored);
    LegacyCalendar.of(notes, Type.INT64, type).orElseThrow().correct(values);
    return values.getLong(0);
  }
}
