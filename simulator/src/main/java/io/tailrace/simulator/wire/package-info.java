/** The TDS protocol, versions 7.3 to 8.0, on loopback. It knows nothing of what the SQL means. */
package io.tailrace.simulator.wire;
