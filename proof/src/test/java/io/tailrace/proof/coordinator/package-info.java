/** The coordinator alone, on a fake source and a fake table store. A seed takes milliseconds. */
package io.tailrace.proof.coordinator;
