/** The state machine of one table. Nothing here does I/O or reads a clock. */
package io.tailrace.engine.table;
