/** What was measured, and how it is saved and shown. */
package io.tailrace.benchmarks.report;
