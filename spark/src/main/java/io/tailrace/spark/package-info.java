/** What users name in Spark's settings. */
package io.tailrace.spark;
