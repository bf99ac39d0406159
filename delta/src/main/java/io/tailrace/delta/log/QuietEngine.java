package io.tailrace.delta.log;

import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.MetricsReporter;
import java.util.List;

/**
 * Kernel's engine without its reports, which it spells as JSON even when no log would show them.
 */
final class QuietEngine extends DefaultEngine {
  QuietEngine(StorageFileIO files) {
    super(files);
  }

  @Override
  public List<MetricsReporter> getMetricsReporters() {
    return List.of();
  }
}
