/** What an update tells the event log. */
package io.tailrace.engine.event;
