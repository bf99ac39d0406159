/**
 * What a pipeline remembers between updates. The working types never reach the storage: each is
 * mapped to a stored record, which has its own version and may not change.
 */
package io.tailrace.engine.state;
