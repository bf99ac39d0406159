/** Runs the production code against seeded workloads and faults, and real kills. */
package io.tailrace.proof;
