package io.tailrace.simulator.function;

import com.ibm.icu.util.TimeZone;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The names that Windows, and so SQL Server, gives to time zones. */
public final class WindowsZones {
  private static final String UTC = "UTC";

  /** Loaded on first use, which a server on UTC never needs. */
  private static final class All {
    static final Map<String, ZoneId> BY_NAME = load();

    private static Map<String, ZoneId> load() {
      Map<String, ZoneId> zones = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      Set<String> available = ZoneId.getAvailableZoneIds();
      for (String id : available) {
        String name = TimeZone.getWindowsID(id);
        if (name != null) {
          String usual = TimeZone.getIDForWindowsID(name, null);
          zones.put(name, ZoneId.of(available.contains(usual) ? usual : id));
        }
      }
      return zones;
    }
  }

  private WindowsZones() {}

  public static List<String> names() {
    return List.copyOf(All.BY_NAME.keySet());
  }

  public static Optional<ZoneId> zone(String name) {
    return Optional.ofNullable(name.equalsIgnoreCase(UTC) ? ZoneOffset.UTC : All.BY_NAME.get(name));
  }

  /** Throws {@link IllegalArgumentException} for a zone that Windows does not have. */
  public static String nameOf(ZoneId zone) {
    if (zone.normalized().equals(ZoneOffset.UTC)) {
      return UTC;
    }
    return Optional.ofNullable(TimeZone.getWindowsID(zone.getId()))
        .or(
            () ->
                names().stream()
                    .filter(name -> zone.normalized().equals(zone(name).orElseThrow().normalized()))
                    .findFirst())
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "Windows has no time zone for "
                        + zone
                        + ". Name a region, such as America/New_York."));
  }
}
