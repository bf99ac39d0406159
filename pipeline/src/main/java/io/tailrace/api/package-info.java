/**
 * Tailrace's public Java API. Start at {@link io.tailrace.api.Pipeline}. Every other package is
 * internal, and may change in any release.
 */
package io.tailrace.api;
