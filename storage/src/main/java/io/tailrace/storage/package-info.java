/** The places where a pipeline's files can live. */
package io.tailrace.storage;
