/** Tailrace's side of each case, and the check of every Delta table. */
package io.tailrace.benchmarks.lake;
