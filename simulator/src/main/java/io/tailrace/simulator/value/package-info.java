/**
 * SQL Server's types and values: their order, conversions and arithmetic. SQL NULL is Java's null;
 * {@link io.tailrace.simulator.value.TypeKind} gives the Java class of every other value.
 */
package io.tailrace.simulator.value;
