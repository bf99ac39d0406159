/**
 * What the sources and the engine share in a Spark process: its connections and reading threads.
 */
package io.tailrace.spark.executor;
