/** What a pipeline remembers between updates. Each stored record carries a format version. */
package io.tailrace.pipeline.state;
