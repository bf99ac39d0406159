/** Key-sorted runs: the form in which rows pass from task to task, and wait in staging. */
package io.tailrace.engine.spill;
