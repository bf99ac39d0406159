/** Wires the engine to SQL Server and Delta, and takes an update from its lock to its report. */
package io.tailrace.pipeline.update;
