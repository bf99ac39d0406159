/** What snapshot rows and changes do to the stored rows of a key, in each table mode. */
package io.tailrace.core.apply;
