/** What {@code serve --listen} offers: the report, metrics and a health check. */
package io.tailrace.cli.monitor;
