/**
 * Databases, tables and rows in memory, with transactions, locks, row versions and the log that
 * capture reads.
 *
 * <p>A row is never changed in place. Each version is an entry of every index, stamped with the
 * transactions that made and ended it. The stamps serve as row locks and as the version store.
 */
package io.tailrace.simulator.storage;
