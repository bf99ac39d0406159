package io.tailrace.core.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.ZoneId;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ZoneNamesTest {
  @ParameterizedTest
  @CsvSource({
    "Europe/Lisbon, Europe/Lisbon",
    "europe/lisbon, Europe/Lisbon",
    "utc, UTC",
    "+05:30, +05:30",
    "Eastern Standard Time, America/New_York",
    "w. europe standard time, Europe/Berlin"
  })
  void findsIanaAndWindowsNames(String name, ZoneId zone) {
    assertThat(ZoneNames.parse(name)).contains(zone);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "CST", "Lisbon"})
  void doesNotGuess(String name) {
    assertThat(ZoneNames.parse(name)).isEmpty();
  }
}
