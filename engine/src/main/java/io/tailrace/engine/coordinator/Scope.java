package io.tailrace.engine.coordinator;

import java.util.List;

/**
 * The tables that an update is asked about, each as {@code SCHEMA.TABLE} of the source.
 *
 * @param tables empty for all
 * @param refreshAll whether each of them gets a full refresh
 */
public record Scope(List<String> tables, boolean refreshAll, List<String> refreshTables) {}
