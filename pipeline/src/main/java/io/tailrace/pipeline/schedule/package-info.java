/** What {@code serve} runs: updates on a schedule or without pause, and retries of failed ones. */
package io.tailrace.pipeline.schedule;
