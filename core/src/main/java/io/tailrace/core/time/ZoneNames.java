package io.tailrace.core.time;

import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Optional;
import java.util.Set;

/** Finds a time zone by its IANA id or by its Windows name, which is what SQL Server reports. */
public final class ZoneNames {
  private ZoneNames() {}

  /** Reads {@code Europe/Lisbon}, {@code GMT Standard Time} or {@code +01:00}, in any case. */
  public static Optional<ZoneId> parse(String text) {
    String name = text.strip();
    try {
      return Optional.of(ZoneId.of(name));
    } catch (DateTimeException notAnExactId) {
      return ZoneId.getAvailableZoneIds().stream()
          .filter(name::equalsIgnoreCase)
          .findFirst()
          .or(() -> Windows.ianaId(name))
          .map(ZoneId::of);
    }
  }

  /** A class of its own, so that ICU is loaded only when a name needs it. */
  private static final class Windows {
    static Optional<String> ianaId(String name) {
      Set<String> known = ZoneId.getAvailableZoneIds();
      return exactly(name)
          .or(
              () ->
                  known.stream()
                      .map(com.ibm.icu.util.TimeZone::getWindowsID)
                      .filter(name::equalsIgnoreCase)
                      .findFirst()
                      .flatMap(Windows::exactly))
          .filter(known::contains);
    }

    private static Optional<String> exactly(String name) {
      return Optional.ofNullable(com.ibm.icu.util.TimeZone.getIDForWindowsID(name, null));
    }
  }
}
