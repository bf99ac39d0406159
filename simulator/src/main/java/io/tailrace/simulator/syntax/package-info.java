/** T-SQL text to a typed tree. Nothing here knows the catalog: names are resolved later. */
package io.tailrace.simulator.syntax;
