/** The system views, functions and procedures. Each shows only what its caller may see. */
package io.tailrace.simulator.engine.system;
