/** The benchmark's command. */
package io.tailrace.benchmarks;
