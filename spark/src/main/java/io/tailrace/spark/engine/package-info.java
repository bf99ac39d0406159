/** Runs an update's tasks on Spark's executors. */
package io.tailrace.spark.engine;
