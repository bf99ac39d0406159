/** One update: poll, plan, extract, apply and commit, until the closure policy stops it. */
package io.tailrace.pipeline.update;
