package io.tailrace.simulator.capture;

import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.catalog.SystemFunction;
import io.tailrace.simulator.value.SqlType;
import java.time.LocalDateTime;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The scalar functions {@code sys.fn_cdc_*}. */
final class LsnFunctions {
  private static final String LSN = "@lsn binary(10)";

  private LsnFunctions() {}

  static Map<String, SystemFunction> functions() {
    return Map.of(
        "fn_cdc_get_max_lsn",
        new SystemFunction(Lsns.TYPE, "", (caller, values) -> Metadata.of(caller).maxLsn()),
        "fn_cdc_get_min_lsn",
        new SystemFunction(
            Lsns.TYPE, "@instance sysname", (caller, values) -> minLsn(caller, (String) values[0])),
        "fn_cdc_increment_lsn",
        SystemFunction.strict(Lsns.TYPE, LSN, (caller, values) -> Lsns.step((byte[]) values[0], 1)),
        "fn_cdc_decrement_lsn",
        SystemFunction.strict(
            Lsns.TYPE, LSN, (caller, values) -> Lsns.step((byte[]) values[0], -1)),
        "fn_cdc_map_lsn_to_time",
        SystemFunction.strict(
            SqlType.DATETIME,
            LSN,
            (caller, values) -> Metadata.of(caller).commitTime((byte[]) values[0])),
        "fn_cdc_map_time_to_lsn",
        SystemFunction.strict(
            Lsns.TYPE, "@relation nvarchar(30), @time datetime", LsnFunctions::lsnAt),
        "fn_cdc_is_bit_set",
        SystemFunction.strict(
            SqlType.BIT,
            "@ordinal int, @mask varbinary(128)",
            (caller, values) ->
                values[1] == null ? null : UpdateMask.isSet((byte[]) values[1], (int) values[0])),
        "fn_cdc_get_column_ordinal",
        SystemFunction.strict(
            SqlType.INT, "@instance sysname, @column sysname", LsnFunctions::ordinal),
        "fn_cdc_has_column_changed",
        SystemFunction.strict(
            SqlType.BIT,
            "@instance sysname, @column sysname, @mask varbinary(128)",
            (caller, values) -> {
              Integer ordinal = ordinal(caller, values);
              return (ordinal == null || values[2] == null)
                  ? null
                  : UpdateMask.isSet((byte[]) values[2], ordinal);
            }));
  }

  /** Until capture reaches the start, it is NULL before the first scan and zero after it. */
  private static byte @Nullable [] minLsn(Caller caller, @Nullable String name) {
    Metadata metadata = Metadata.of(caller);
    Optional<Instance> instance =
        name == null ? Optional.empty() : readable(caller, metadata, name);
    if (instance.isEmpty()) {
      return Lsns.zero();
    }
    byte[] max = metadata.maxLsn();
    if (max == null) {
      return null;
    }
    return instance.get().covers(max) ? instance.get().startLsn() : Lsns.zero();
  }

  private static byte @Nullable [] lsnAt(Caller caller, @Nullable Object[] values) {
    String relation = ((String) values[0]).strip().toLowerCase(Locale.ROOT);
    if (values[1] == null
        || !relation.matches("(largest less|smallest greater) than( or equal)?")) {
      return null;
    }
    return Metadata.of(caller)
        .lsnNear(
            (LocalDateTime) values[1], relation.startsWith("largest"), relation.endsWith("equal"));
  }

  private static @Nullable Integer ordinal(Caller caller, @Nullable Object[] values) {
    Metadata metadata = Metadata.of(caller);
    return readable(caller, metadata, (String) values[0]).stream()
        .flatMap(instance -> metadata.columns(instance).stream())
        .filter(column -> caller.sameName((String) values[1], column.name()))
        .map(Instance.Captured::ordinal)
        .findAny()
        .orElse(null);
  }

  private static Optional<Instance> readable(Caller caller, Metadata metadata, String name) {
    return metadata.instance(name).filter(instance -> instance.isReadableBy(caller, metadata));
  }
}
