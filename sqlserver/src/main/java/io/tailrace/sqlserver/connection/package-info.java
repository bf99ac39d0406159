/** Connection strings in the JDBC, ADO.NET and ODBC spellings. */
package io.tailrace.sqlserver.connection;
