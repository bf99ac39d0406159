/** The databases of a pipeline, each with a source for every method. */
package io.tailrace.sqlserver.estate;
