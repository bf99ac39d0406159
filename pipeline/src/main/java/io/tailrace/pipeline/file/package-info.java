/** Reads a pipeline file, or a Lakeflow definition, into a checked pipeline. */
package io.tailrace.pipeline.file;
