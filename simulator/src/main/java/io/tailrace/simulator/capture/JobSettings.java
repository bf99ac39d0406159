package io.tailrace.simulator.capture;

import io.tailrace.simulator.engine.catalog.Arguments;
import io.tailrace.simulator.value.SqlError;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a database's two jobs.
 *
 * @param pollingSeconds null until it is set by hand, which leaves the server's scan interval
 */
record JobSettings(
    int maxTransactions,
    int maxScans,
    boolean continuous,
    @Nullable Long pollingSeconds,
    long retentionMinutes,
    long threshold) {

  static final JobSettings INITIAL = new JobSettings(500, 10, true, null, 4320, 5000);

  private static final List<String> OF_CAPTURE =
      List.of("@maxtrans", "@maxscans", "@continuous", "@pollinginterval");
  private static final List<String> OF_CLEANUP = List.of("@retention", "@threshold");

  /** An argument that is null keeps its setting. */
  JobSettings changed(Jobs.Type type, Arguments arguments) {
    for (String foreign : type == Jobs.Type.CAPTURE ? OF_CLEANUP : OF_CAPTURE) {
      if (arguments.value(foreign) != null) {
        throw new SqlError(
            type == Jobs.Type.CAPTURE ? 22996 : 22995,
            "The parameter %s is not valid for the %s job.".formatted(foreign, type.text()));
      }
    }
    Long seconds = arguments.number("@pollinginterval");
    if (seconds != null && (seconds < 0 || seconds > 86_400)) {
      throw new SqlError(22990, "The value of @pollinginterval must be from 0 to 86400.");
    }
    boolean asksForPolling = seconds != null && seconds > 0;
    boolean goesOn = arguments.number("@continuous", continuous || asksForPolling ? 1 : 0) == 1;
    long retention = arguments.number("@retention", retentionMinutes);
    if (retention < 1 || retention > 52_594_800) {
      throw new SqlError(22994, "The value of @retention must be from 1 to 52594800.");
    }
    Long polling = seconds == null ? pollingSeconds : seconds;
    return new JobSettings(
        (int)
            CdcErrors.positive(arguments.number("@maxtrans", maxTransactions), 22991, "@maxtrans"),
        (int) CdcErrors.positive(arguments.number("@maxscans", maxScans), 22970, "@maxscans"),
        goesOn,
        goesOn ? polling : Long.valueOf(0),
        retention,
        CdcErrors.positive(arguments.number("@threshold", threshold), 22850, "@threshold"));
  }
}
