/** The report: one HTML page that needs no other file. */
package io.tailrace.cli.report;
