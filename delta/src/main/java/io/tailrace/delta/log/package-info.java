/** The Delta log. Every use of Delta Kernel, its internals included, is in this package. */
package io.tailrace.delta.log;
