/** Takes rows or columns' values out of every file of a table, its history included. */
package io.tailrace.pipeline.erase;
