/**
 * All that speaks T-SQL. It is plain enough for SQL Server 2016, and needs only SELECT on the
 * source tables and their change tables.
 */
package io.tailrace.sqlserver;
