/** Drafts a pipeline from what a database holds. */
package io.tailrace.pipeline.init;
