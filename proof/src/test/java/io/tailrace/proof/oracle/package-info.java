/** What the tables must hold, and a reader of what they do hold. It uses no product code. */
package io.tailrace.proof.oracle;
