package io.tailrace.simulator.query;

import io.tailrace.simulator.endpoint.ResultColumn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes the result set of a statement. */
public interface Results {
  void columns(List<ResultColumn> columns);

  /** Must not change the array. */
  void row(@Nullable Object[] values);
}
