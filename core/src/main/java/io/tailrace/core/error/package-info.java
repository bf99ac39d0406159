/** The one exception that users see, and its stable codes. */
package io.tailrace.core.error;
