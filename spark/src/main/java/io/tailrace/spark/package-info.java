/** The entry points of tailrace-spark.jar. */
package io.tailrace.spark;
