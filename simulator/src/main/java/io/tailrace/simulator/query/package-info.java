/**
 * Binds and runs expressions, SELECT and DML over storage. {@link
 * io.tailrace.simulator.query.Queries} is the way in.
 *
 * <p>A statement is bound anew each time it runs, so its variables are known values. Rows stream
 * through pull cursors, and are held only to sort, group, hash or change them.
 */
package io.tailrace.simulator.query;
