/**
 * What the engine is given from outside: a source, a table store, files, time and a way to stop.
 * These interfaces are internal.
 */
package io.tailrace.core.spi;
