/** The work that is measured. Every result is compared with the source before it counts. */
package io.tailrace.benchmarks.cases;
