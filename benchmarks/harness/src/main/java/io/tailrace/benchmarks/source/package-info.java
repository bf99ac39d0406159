/** The simulator, and the tables and changes that it is given. */
package io.tailrace.benchmarks.source;
