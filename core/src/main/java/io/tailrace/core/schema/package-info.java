/** The columns of source tables, and the layout of the tables that are made from them. */
package io.tailrace.core.schema;
