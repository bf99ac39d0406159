/**
 * The work that leads to one Delta commit, as steps that tasks carry out. What is done so far can
 * be staged at any moment between two steps, so work of any size outlasts the runtime cap and a
 * crash.
 */
package io.tailrace.pipeline.work;
