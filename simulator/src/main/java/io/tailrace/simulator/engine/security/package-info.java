/** Logins, users, roles and permissions, and what they add up to for one session. */
package io.tailrace.simulator.engine.security;
