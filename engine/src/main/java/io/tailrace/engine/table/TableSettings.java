package io.tailrace.engine.table;

import io.tailrace.core.model.RefreshWindow;
import io.tailrace.core.model.TableConfiguration;
import io.tailrace.core.select.Selected;
import io.tailrace.core.spi.TableSchema;
import io.tailrace.engine.job.JobTable;
import io.tailrace.engine.state.PipelineState;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * What holds for a table throughout an update.
 *
 * @param leftOut whether the request leaves it out. It still counts for {@code finalized_until}.
 * @param refresh whether the request asks for its full refresh
 * @param saved what the pipeline's state knows of it
 * @param hasStaging whether its staging folder existed when the update began
 * @param emptySchema from which a new table's schema evolves
 * @param retryAfter in a continuous update, how long a table that has failed is left alone
 */
public record TableSettings(
    JobTable table,
    boolean leftOut,
    boolean refresh,
    Optional<PipelineState.Entry> saved,
    boolean hasStaging,
    TableSchema emptySchema,
    Optional<RefreshWindow> refreshWindow,
    Optional<Duration> retryAfter) {

  public Selected selected() {
    return table.selected();
  }

  TableConfiguration configuration() {
    return selected().configuration();
  }

  boolean admitsRefreshAt(Instant now) {
    return refreshWindow.map(window -> window.isOpen(now)).orElse(true);
  }
}
