package io.tailrace.core.spi;

import java.io.Serializable;

/** What a source's poll tells its own reads about a table. The engine only hands it on. */
public interface TableAccess extends Serializable {
  /** For a table whose name and columns say it all. */
  TableAccess PLAIN = new Plain();

  record Plain() implements TableAccess {}
}
