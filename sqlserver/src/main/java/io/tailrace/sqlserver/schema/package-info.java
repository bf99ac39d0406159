/**
 * A source table as the catalog and CDC describe it, and the layouts that follow from that. No I/O.
 */
package io.tailrace.sqlserver.schema;
