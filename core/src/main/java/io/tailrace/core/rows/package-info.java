/** Rows in columns, their keys, and the sorting and merging of them. */
package io.tailrace.core.rows;
