/** Starts the programs that are measured, and reads their clocks. */
package io.tailrace.benchmarks.process;
