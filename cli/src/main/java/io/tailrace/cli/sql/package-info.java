/** Queries a pipeline's tables and event log with an embedded DuckDB. */
package io.tailrace.cli.sql;
