/** The methods that read a table's present rows: change tracking, cursors and full reads. */
package io.tailrace.sqlserver.direct;
