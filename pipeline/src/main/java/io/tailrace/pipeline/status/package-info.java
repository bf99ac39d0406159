/** Where a pipeline stands, read with no lock and no write. */
package io.tailrace.pipeline.status;
