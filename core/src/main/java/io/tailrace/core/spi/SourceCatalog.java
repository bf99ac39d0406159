package io.tailrace.core.spi;

import io.tailrace.core.error.TailraceException;
import io.tailrace.core.select.VisibleTable;
import java.util.List;
import java.util.Optional;

/**
 * The tables of one database, from which a pipeline selects.
 *
 * @param qualifier the database as its tables' names have it
 * @param replica whether its log may end before a position without having lost anything
 * @param failure why it could not be read; it then lists no table
 */
public record SourceCatalog(
    String database,
    String qualifier,
    boolean caseSensitive,
    boolean replica,
    List<VisibleTable> tables,
    Optional<TailraceException> failure) {
  public static SourceCatalog failed(String database, TailraceException failure) {
    return new SourceCatalog(database, database, false, false, List.of(), Optional.of(failure));
  }
}
