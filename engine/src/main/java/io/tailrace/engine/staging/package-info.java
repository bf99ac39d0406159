/** Keeps unfinished jobs between updates. */
package io.tailrace.engine.staging;
