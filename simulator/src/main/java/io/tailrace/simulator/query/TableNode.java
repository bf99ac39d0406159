package io.tailrace.simulator.query;

import io.tailrace.simulator.storage.Index;
import io.tailrace.simulator.storage.TableDefinition;
import io.tailrace.simulator.storage.TableReader;
import java.util.List;

/** A table in a FROM clause. */
record TableNode(Source source, TableReader reader) implements Node {
  @Override
  public List<Source> sources() {
    return List.of(source);
  }

  @Override
  public Planned plan(List<Bound> conditions, Ordering wanted, boolean repeated) {
    Seek best = best(conditions, wanted);
    if (!best.isCorrelated() && Spool.hasKey(source.slot, conditions)) {
      return new Planned(
          Spool.plan(source.slot, conditions, own -> best(own, Ordering.NONE).plan(reader)), false);
    }
    return new Planned(best.plan(reader), best.isOrdered());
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
