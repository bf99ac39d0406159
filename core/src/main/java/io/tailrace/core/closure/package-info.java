/** Smart closure: when an update stops by itself, and why. */
package io.tailrace.core.closure;
