package io.tailrace.simulator.engine.ddl;

import io.tailrace.simulator.engine.catalog.Catalog;

/** The sessions other than the caller's, which keep a database from being replaced. */
public interface Occupants {
  /** Whether a database is free of them, after a short wait for those that are closing. */
  boolean haveLeft(Catalog catalog);

  /** Ends their sessions and rolls back their transactions. */
  void evict(Catalog catalog);
}
