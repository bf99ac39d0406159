/** Places in the source's log, and how a stretch of it is cut into batches and ranges. */
package io.tailrace.core.log;
