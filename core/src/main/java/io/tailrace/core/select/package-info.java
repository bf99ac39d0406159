/** Which source tables a pipeline's objects stand for, and where each goes. */
package io.tailrace.core.select;
