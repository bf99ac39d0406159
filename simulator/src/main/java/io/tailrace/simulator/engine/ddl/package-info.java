/** Statements that create, change and drop databases, tables, types and principals. */
package io.tailrace.simulator.engine.ddl;
