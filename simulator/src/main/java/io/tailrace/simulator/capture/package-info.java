/**
 * Change data capture: the procedures that set it up, the scan that fills the change tables from
 * the log, cleanup, and the functions that read them.
 *
 * <p>As on a real server, the state is in the tables of the schema {@code cdc}. So it rolls back
 * with a transaction, travels with a backup, and can be changed by hand.
 */
package io.tailrace.simulator.capture;
