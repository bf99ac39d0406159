/** Compares the tables with their source, and repairs the keys that differ. */
package io.tailrace.pipeline.verify;
