/**
 * Sessions, and the running of their batches: control flow, errors, transactions, variables and
 * EXEC. Queries go to {@code query}, definitions to {@code engine.ddl}.
 */
package io.tailrace.simulator.engine;
