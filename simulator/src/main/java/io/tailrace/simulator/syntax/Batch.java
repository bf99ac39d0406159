package io.tailrace.simulator.syntax;

import java.util.List;
import java.util.Set;

/**
 * A parsed batch.
 *
 * @param changeTables the tables that it names in CHANGETABLE, in any branch
 */
public record Batch(List<Statement.Located> statements, Set<Name> changeTables) {}
