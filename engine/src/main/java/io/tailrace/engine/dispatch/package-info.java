/** Runs tasks within the limits of their lanes, on threads, on Spark or in a simulation. */
package io.tailrace.engine.dispatch;
