package io.tailrace.spark.source;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.SchemaDrift;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.TableName;
import io.tailrace.sqlserver.schema.Ddl;

/** What stops a query, in the words of the options. */
final class Failures {
  /** Users' code recognises these two by the names of the Python package's classes. */
  private static final String DATA_LOSS = "mssql_cdc.client.DataLossError: ";

  private static final String SCHEMA_CHANGED = "mssql_cdc.client.SchemaChangedError: ";

  private static final String AFTER_LOSS =
      "Take a new snapshot and start a new checkpoint at its LSN, or set failOnDataLoss to false to go on without them.";

  private Failures() {}

  static TailraceException dataLoss(ErrorCode code, String what) {
    return new TailraceException(code, DATA_LOSS + what, AFTER_LOSS);
  }

  static TailraceException schemaChanged(String what) {
    return new TailraceException(
        ErrorCode.SCHEMA_CHANGE_INCOMPATIBLE,
        SCHEMA_CHANGED + what,
        "Call load() again and restart from the same checkpoint, which takes up the new schema. If the option columns is set, change it too.");
  }

  static TailraceException ddlRefused(TableName table, Ddl ddl) {
    return new TailraceException(
        ErrorCode.SCHEMA_CHANGE_INCOMPATIBLE,
        SCHEMA_CHANGED
            + "%s was altered at LSN %s, and schemaChangePolicy is fail: %s"
                .formatted(table, ddl.lsn(), ddl.command().strip()),
        "\nRun once with schemaChangePolicy=classify to pass it.");
  }

  /** The readers name the settings of a pipeline file, and its cures. */
  static RuntimeException reworded(RuntimeException failure) {
    if (failure instanceof SchemaDrift) {
      return new TailraceException(
          ErrorCode.SOURCE_FAILED,
          "The source changed under the read: %s.".formatted(failure.getMessage()),
          "Call load() again and restart the query; nothing was lost.");
    }
    if (!(failure instanceof TailraceException known)) {
      return failure;
    }
    String nextStep =
        known
            .nextStep()
            .replace("databaseName in connection.url", "Database in connectionString")
            .replace("connection.url", "connectionString")
            .replaceAll("connection\\.(user|password)", "$1");
    if (known.problem().contains("__$command_id")) {
      nextStep = "Set includeCommandId to false.";
    } else if (nextStep.contains("--full-refresh")) {
      nextStep = "Take a new snapshot and start a new checkpoint at its LSN.";
    }
    return new TailraceException(known.code(), known.problem(), nextStep, known.getCause());
  }
}
