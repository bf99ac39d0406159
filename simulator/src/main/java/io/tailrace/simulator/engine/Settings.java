package io.tailrace.simulator.engine;

import io.tailrace.simulator.storage.Client;
import io.tailrace.simulator.storage.Isolation;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.value.SqlError;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The SET options of a session. */
record Settings(
    Set<String> switchedOn,
    Isolation isolation,
    int lockTimeoutMillis,
    int deadlockPriority,
    @Nullable Table identityInsert) {

  static final Settings INITIAL = new Settings(Set.of(), Isolation.READ_COMMITTED, -1, 0, null);

  private static final Set<String> SWITCHES =
      Set.of("NOCOUNT", "XACT_ABORT", "IMPLICIT_TRANSACTIONS");

  /** Options that drivers set at login, with the values under which the simulator works. */
  private static final Map<String, String> FIXED =
      Map.ofEntries(
          Map.entry("ANSI_NULLS|ANSI_PADDING|ANSI_WARNINGS|ANSI_NULL_DFLT_ON", "ON"),
          Map.entry("CONCAT_NULL_YIELDS_NULL|QUOTED_IDENTIFIER", "ON"),
          Map.entry("ARITHABORT|CURSOR_CLOSE_ON_COMMIT|TIME|IO", "ON|OFF"),
          Map.entry(
              "NUMERIC_ROUNDABORT|ARITHIGNORE|FMTONLY|NOEXEC|PARSEONLY|ANSI_NULL_DFLT_OFF", "OFF"),
          Map.entry("SHOWPLAN_ALL|SHOWPLAN_TEXT|SHOWPLAN_XML|XML|PROFILE", "OFF"),
          Map.entry("TEXTSIZE", "-?\\d+"),
          Map.entry("ROWCOUNT", "0"),
          Map.entry("DATEFIRST", "7"),
          Map.entry("DATEFORMAT", "MDY|YMD"),
          Map.entry("LANGUAGE", "US_ENGLISH|ENGLISH"));

  boolean isOn(String option) {
    return switchedOn.contains(option);
  }

  void applyTo(Client client) {
    client.setIsolation(isolation);
    client.setLockTimeoutMillis(lockTimeoutMillis);
    client.setDeadlockPriority(deadlockPriority);
  }

  Settings withIdentityInsert(@Nullable Table table) {
    return new Settings(switchedOn, isolation, lockTimeoutMillis, deadlockPriority, table);
  }

  Settings with(String option, String value) {
    if (SWITCHES.contains(option)) {
      return switched(option, value);
    }
    return switch (option) {
      case "ANSI_DEFAULTS" -> switched("IMPLICIT_TRANSACTIONS", value);
      case "ISOLATION" ->
          new Settings(
              switchedOn, isolation(value), lockTimeoutMillis, deadlockPriority, identityInsert);
      case "LOCK_TIMEOUT" ->
          new Settings(
              switchedOn, isolation, Math.max(-1, number(value)), deadlockPriority, identityInsert);
      case "DEADLOCK_PRIORITY" ->
          new Settings(switchedOn, isolation, lockTimeoutMillis, priority(value), identityInsert);
      default -> {
        String allowed =
            FIXED.entrySet().stream()
                .filter(fixed -> option.matches(fixed.getKey()))
                .map(Map.Entry::getValue)
                .findAny()
                .orElseThrow(
                    () ->
                        new SqlError(
                            195, 15, 5, "'" + option + "' is not a recognized SET option."));
        if (!value.matches(allowed)) {
          throw SqlError.notImplemented("SET " + option + " " + value);
        }
        yield this;
      }
    };
  }

  private Settings switched(String option, String value) {
    Set<String> changed = new HashSet<>(switchedOn);
    switch (value) {
      case "ON" -> changed.add(option);
      case "OFF" -> changed.remove(option);
      default -> throw incorrect(value);
    }
    return new Settings(changed, isolation, lockTimeoutMillis, deadlockPriority, identityInsert);
  }

  private static Isolation isolation(String value) {
    return Arrays.stream(Isolation.values())
        .filter(level -> level.name().equals(value))
        .findAny()
        .orElseThrow(() -> incorrect(value));
  }

  private static int priority(String value) {
    int priority =
        switch (value) {
          case "LOW" -> -5;
          case "NORMAL" -> 0;
          case "HIGH" -> 5;
          default -> number(value);
        };
    if (priority < -10 || priority > 10) {
      throw new SqlError(
          2755,
          "SET DEADLOCK_PRIORITY option is invalid. Valid options are {HIGH | NORMAL | LOW | [-10 ... 10] of type integer}.");
    }
    return priority;
  }

  private static int number(String value) {
    try {
      return Integer.parseInt(value);
    } catch (NumberFormatException notNumber) {
      throw incorrect(value);
    }
  }

  private static SqlError incorrect(String value) {
    return new SqlError(102, 15, 1, "Incorrect syntax near '" + value + "'.");
  }
}
