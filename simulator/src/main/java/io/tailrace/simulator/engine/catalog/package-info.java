/**
 * What the server knows beside its tables, and the common ground of system procedures, functions
 * and views.
 */
package io.tailrace.simulator.engine.catalog;
