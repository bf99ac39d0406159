package io.tailrace.core.spi;

import io.tailrace.core.select.VisibleTable;
import java.util.List;

/**
 * The tables from which a pipeline selects.
 *
 * @param replica whether its log may end before a position without having lost anything
 */
public record SourceCatalog(
    String database, boolean caseSensitive, boolean replica, List<VisibleTable> tables) {}
