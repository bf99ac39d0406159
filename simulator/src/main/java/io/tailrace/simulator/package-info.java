/**
 * A stand-in for SQL Server with Change Data Capture, in memory and on loopback. {@link
 * io.tailrace.simulator.Simulator} joins its layers: the wire protocol, T-SQL and capture.
 */
package io.tailrace.simulator;
