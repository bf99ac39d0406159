/** Reads what updates have recorded, for the commands that show it. */
package io.tailrace.pipeline.state;
