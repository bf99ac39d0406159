/** The table function event_log(). */
package io.tailrace.spark.eventlog;
