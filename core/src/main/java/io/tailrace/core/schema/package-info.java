/** Source tables as the catalog shows them, and the layout of the Delta tables made from them. */
package io.tailrace.core.schema;
