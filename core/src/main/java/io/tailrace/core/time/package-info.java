/** Durations and time zones, as people write them. */
package io.tailrace.core.time;
