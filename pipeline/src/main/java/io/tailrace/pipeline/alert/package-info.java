/** Tells a webhook of what needs a person. */
package io.tailrace.pipeline.alert;
