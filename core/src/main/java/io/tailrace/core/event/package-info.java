/** The entries of the event log. */
package io.tailrace.core.event;
