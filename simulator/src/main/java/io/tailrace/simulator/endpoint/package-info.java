/** What the wire asks of the engine, and how the engine answers. Neither knows the other. */
package io.tailrace.simulator.endpoint;
