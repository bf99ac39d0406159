/** The tasks that move rows: from the source into sorted runs, and from runs into data files. */
package io.tailrace.engine.task;
