/** The built-in scalar functions and methods that need no session or catalog. */
package io.tailrace.simulator.function;
