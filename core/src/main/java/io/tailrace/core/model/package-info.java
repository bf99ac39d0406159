/** A pipeline as its file defines it, with every default filled in. */
package io.tailrace.core.model;
