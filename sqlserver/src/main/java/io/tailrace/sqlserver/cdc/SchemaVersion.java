package io.tailrace.sqlserver.cdc;

import io.tailrace.core.model.TableName;
import io.tailrace.sqlserver.schema.CaptureInstance;
import io.tailrace.sqlserver.schema.Ddl;
import java.util.List;

/**
 * A description of an instance holds while this stays the same. {@code ALTER COLUMN} leaves the
 * identity as it is, and shows only in the history.
 */
public record SchemaVersion(CaptureInstance.Identity instance, TableName name, List<Ddl> history) {
  static SchemaVersion of(CaptureInstance instance, List<Ddl> history) {
    return new SchemaVersion(instance.identity(), instance.source(), history);
  }
}
