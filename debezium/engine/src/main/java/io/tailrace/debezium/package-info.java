/** Runs Debezium, which knows nothing of this project, as a second reader of the simulator. */
package io.tailrace.debezium;
