package io.tailrace.sqlserver.cdc;

import io.tailrace.core.event.Notice;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.TableName;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A statement that creates or drops a capture instance. As a notice, it has been run.
 *
 * @param forDba the statement, and the grants that a login needs that could not run it
 */
public record CaptureStatement(
    Destination table,
    TableName source,
    String instance,
    boolean creates,
    String statement,
    String forDba)
    implements Notice {
  @Override
  public String type() {
    return "capture_instance";
  }

  @Override
  public String message() {
    return "Ran on the source: " + statement;
  }

  @Override
  public Map<String, @Nullable Object> details() {
    return Notice.members("statement", statement);
  }
}
