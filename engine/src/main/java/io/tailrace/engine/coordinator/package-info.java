/** The loop that drives all tables. One thread owns its state, and all its I/O is in tasks. */
package io.tailrace.engine.coordinator;
