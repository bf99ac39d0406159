package io.tailrace.sqlserver.cdc;

import io.tailrace.core.event.Notice;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.TableName;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A statement that creates or drops a capture instance. As a notice, it has been run. */
public record CaptureStatement(Destination table, TableName source, String statement)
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
