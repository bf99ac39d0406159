/** The commands: their options, their results and their exit statuses. */
package io.tailrace.cli;
