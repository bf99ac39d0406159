/** What a user of Spark would write in place of Tailrace. */
package io.tailrace.benchmarks.spark;
