package io.tailrace.simulator.capture;

import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.catalog.SystemFunction;
import io.tailrace.simulator.function.Argument;
import io.tailrace.simulator.query.Cursor;
import io.tailrace.simulator.query.Relation;
import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Hint;
import io.tailrace.simulator.storage.KeyRange;
import io.tailrace.simulator.storage.Row;
import io.tailrace.simulator.storage.Scan;
import io.tailrace.simulator.storage.TableDefinition;
import io.tailrace.simulator.storage.TableReader;
import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.value.Conversions;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** {@code cdc.fn_cdc_get_all_changes_*} or {@code cdc.fn_cdc_get_net_changes_*} of one instance. */
record ChangeFunction(Caller caller, Instance instance, boolean net) {
  private static final String ALL = "fn_cdc_get_all_changes_";
  private static final String NET = "fn_cdc_get_net_changes_";
  private static final List<SqlType> PARAMETERS =
      List.of(Lsns.TYPE, Lsns.TYPE, SqlType.nvarchar(30));
  private static final int MERGE = 5;

  static Optional<ChangeFunction> find(Caller caller, Name name) {
    String object = name.object();
    if (!caller.catalog().cdcEnabled()
        || !caller.sameName(name.schema(), CdcTable.SCHEMA)
        || object.length() <= ALL.length()) {
      return Optional.empty();
    }
    String prefix = object.substring(0, ALL.length());
    boolean net = caller.sameName(prefix, NET);
    return Metadata.of(caller)
        .instance(object.substring(ALL.length()))
        .filter(instance -> net ? instance.netChanges() : caller.sameName(prefix, ALL))
        .map(instance -> new ChangeFunction(caller, instance, net));
  }

  /** Object ids are given out in steps, so those after the change table's are free. */
  int objectId() {
    return instance.objectId() + (net ? 2 : 1);
  }

  Relation.Computed bind(List<Argument> arguments) {
    String name = (net ? NET : ALL) + instance.name();
    Metadata metadata = Metadata.of(caller);
    if (!instance.isReadableBy(caller, metadata)) {
      throw caller.denied("SELECT", CdcTable.SCHEMA, name);
    }
    if (arguments.size() != PARAMETERS.size()) {
      throw SystemFunction.wrongArgumentCount("cdc." + name, arguments.size() < PARAMETERS.size());
    }
    TableReader reader =
        metadata.transaction().read(metadata.changeTable(instance), Set.of(Hint.NOLOCK));
    List<Column> stored = reader.definition().columns();
    int[] shown =
        IntStream.range(0, stored.size() - 1)
            .filter(position -> position != 1 && !(net && position == ChangeRows.SEQUENCE))
            .toArray();
    List<ResultColumn> columns =
        Arrays.stream(shown)
            .mapToObj(stored::get)
            .map(column -> new ResultColumn(column.name(), column.type(), column.nullable()))
            .toList();
    return new Relation.Computed(
        columns,
        values -> {
          @Nullable Object[] converted = new Object[values.length];
          Arrays.setAll(
              converted,
              i ->
                  Conversions.implicit(arguments.get(i).type(), PARAMETERS.get(i))
                      .convert(values[i]));
          Cursor rows = rows(metadata, reader, converted);
          return () -> {
            @Nullable Object[] row = rows.next();
            return row == null
                ? null
                : Arrays.stream(shown).mapToObj(position -> row[position]).toArray();
          };
        });
  }

  private Cursor rows(Metadata metadata, TableReader reader, @Nullable Object[] arguments) {
    byte[] from = (byte[]) arguments[0];
    byte[] to = (byte[]) arguments[1];
    byte[] max = metadata.maxLsn();
    String option = String.valueOf(arguments[2]).strip().toLowerCase(Locale.ROOT);
    if (from == null
        || to == null
        || max == null
        || !instance.covers(from)
        || Lsns.compare(from, to) > 0
        || Lsns.compare(to, max) > 0
        || !option.matches(net ? "all( with mask| with merge)?" : "all( update old)?")) {
      throw SystemFunction.wrongArgumentCount("cdc." + (net ? NET : ALL) + " ... ", true);
    }
    KeyRange range =
        row -> {
          byte[] lsn = (byte[]) row[ChangeRows.START_LSN];
          return Lsns.compare(lsn, from) < 0 ? -1 : Math.max(0, Lsns.compare(lsn, to));
        };
    Scan scan = reader.scan(null, range, false);
    Cursor all =
        () -> {
          Row row = scan.next();
          while (row != null
              && operation(row.values()) == ChangeRows.BEFORE_UPDATE
              && !option.endsWith("old")) {
            row = scan.next();
          }
          return row == null ? null : row.values();
        };
    return net ? Cursor.of(netChanges(metadata, reader.definition(), all, option)) : all;
  }

  private List<@Nullable Object[]> netChanges(
      Metadata metadata, TableDefinition shape, Cursor all, String option) {
    List<Integer> keyIds = metadata.keyColumnIds(instance);
    List<Integer> key =
        metadata.columns(instance).stream()
            .filter(column -> keyIds.contains(column.columnId()))
            .map(Instance.Captured::position)
            .toList();
    Map<List<@Nullable Object>, List<@Nullable Object[]>> byKey = new LinkedHashMap<>();
    for (@Nullable Object[] row : all.toList()) {
      List<@Nullable Object> value = new ArrayList<>();
      key.forEach(
          position ->
              value.add(Values.hashKey(shape.columns().get(position).type(), row[position])));
      byKey.computeIfAbsent(value, unused -> new ArrayList<>()).add(row);
    }
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (List<@Nullable Object[]> changes : byKey.values()) {
      @Nullable Object[] row = changes.get(changes.size() - 1).clone();
      boolean isNew = operation(changes.get(0)) == ChangeRows.INSERT;
      boolean isGone = operation(row) == ChangeRows.DELETE;
      if (!isGone) {
        int kept = isNew ? ChangeRows.INSERT : ChangeRows.AFTER_UPDATE;
        row[ChangeRows.OPERATION] = option.endsWith("merge") ? MERGE : kept;
      }
      row[ChangeRows.MASK] = option.endsWith("mask") && !isNew && !isGone ? union(changes) : null;
      if (!isNew || !isGone) {
        rows.add(row);
      }
    }
    return rows;
  }

  private static byte[] union(List<@Nullable Object[]> changes) {
    byte[] union = ((byte[]) changes.get(0)[ChangeRows.MASK]).clone();
    for (@Nullable Object[] change : changes) {
      for (int i = 0; i < union.length; i++) {
        union[i] |= ((byte[]) change[ChangeRows.MASK])[i];
      }
    }
    return union;
  }

  private static int operation(@Nullable Object[] row) {
    return (int) row[ChangeRows.OPERATION];
  }
}
