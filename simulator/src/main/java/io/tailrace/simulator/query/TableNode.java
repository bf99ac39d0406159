package io.tailrace.simulator.query;

import io.tailrace.simulator.storage.Column;
import io.tailrace.simulator.storage.Index;
import io.tailrace.simulator.storage.TableDefinition;
import io.tailrace.simulator.storage.TableReader;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table in a FROM clause.
 *
 * @param filters the conditions of row-level security
 */
record TableNode(Source source, TableReader reader, List<Bound> filters, LongAdder examined)
    implements Node {
  static TableNode of(Context context, Source source, TableReader reader) {
    Surroundings session = context.surroundings();
    List<Column> columns = reader.definition().columns();
    for (int position = 0; position < columns.size(); position++) {
      Column column = columns.get(position);
      source.slot.masked.set(
          position, column.is(Column.Trait.MASKED) && !session.unmasks(reader.table(), column));
    }
    List<Bound> filters =
        context.scope().seeing(List.of(source)).bind(session.filters(reader.table()));
    return new TableNode(source, reader, filters, session.rowsExamined());
  }

  @Override
  public List<Source> sources() {
    return List.of(source);
  }

  @Override
  public Planned plan(List<Bound> conditions, Ordering wanted, boolean repeated) {
    Seek best = best(conditions, wanted);
    if (!best.isCorrelated() && Spool.hasKey(source.slot, conditions)) {
      return new Planned(
          Spool.plan(source.slot, conditions, own -> read(best(own, Ordering.NONE))), false);
    }
    return new Planned(read(best), best.isOrdered());
  }

  private Plan read(Seek seek) {
    boolean looksUp = !covers(seek.index());
    return seek.plan(
            (range, backwards) -> reader.scan(seek.index(), range, backwards),
            () -> {
              examined.increment();
              if (looksUp) {
                reader.lookedUp();
              }
            })
        .where(filters);
  }

  /** Whether the index has all the columns that the statement uses. */
  private boolean covers(@Nullable Index index) {
    if (index == null || index.clustered()) {
      return true;
    }
    TableDefinition definition = reader.definition();
    Set<Integer> held = new HashSet<>(index.includedColumnIds());
    Stream.concat(Stream.of(index), Stream.ofNullable(definition.clusteredIndex()))
        .forEach(each -> each.keys().forEach(key -> held.add(key.columnId())));
    return source.usesOnly(position -> held.contains(definition.columns().get(position).id()));
  }

  private Seek best(List<Bound> conditions, Ordering wanted) {
    TableDefinition definition = reader.definition();
    Seek best = new Seek(source.slot, definition, definition.clusteredIndex(), conditions, wanted);
    for (Index index : definition.indexes()) {
      if (!index.clustered()) {
        Seek seek = new Seek(source.slot, definition, index, conditions, wanted);
        best = seek.merit() > best.merit() ? seek : best;
      }
    }
    return best;
  }
}
