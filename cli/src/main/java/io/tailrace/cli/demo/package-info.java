/** The demo: a small shop on the simulator, replicated by the ordinary update. */
package io.tailrace.cli.demo;
