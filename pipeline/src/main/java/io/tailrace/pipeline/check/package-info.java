/** Tests what an update needs, and writes nothing. */
package io.tailrace.pipeline.check;
