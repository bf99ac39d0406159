package io.tailrace.simulator.engine.catalog;

import io.tailrace.simulator.syntax.Ddl;
import java.time.temporal.ChronoUnit;

/** The options of a database with change tracking. */
public record TrackingSettings(Ddl.Retention retention, boolean autoCleanup) {
  public static final TrackingSettings INITIAL =
      new TrackingSettings(new Ddl.Retention(2, ChronoUnit.DAYS), true);
}
