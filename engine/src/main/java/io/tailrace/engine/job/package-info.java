/**
 * A job is all that goes into one commit. It is a value: it names the steps that can run next, and
 * each step's result makes a new one. So it can be staged at any moment, and work of any size
 * outlasts the runtime cap and a crash.
 */
package io.tailrace.engine.job;
