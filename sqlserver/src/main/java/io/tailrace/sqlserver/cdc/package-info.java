/**
 * Follows tables through Change Data Capture: which instance to read, and whether its log goes on.
 */
package io.tailrace.sqlserver.cdc;
