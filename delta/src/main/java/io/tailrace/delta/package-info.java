/** Delta tables: their versions, formats and data files, the event table, and their upkeep. */
package io.tailrace.delta;
