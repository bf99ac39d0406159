package io.tailrace.simulator.storage;

import io.tailrace.simulator.value.SqlError;

/** The ways in which SNAPSHOT isolation fails. */
final class SnapshotErrors {
  private SnapshotErrors() {}

  static SqlError setTooLate(Database database) {
    return new SqlError(
        3951,
        "Transaction failed in database '"
            + database.name()
            + "' because the statement was run under snapshot isolation but the transaction did"
            + " not start in snapshot isolation.");
  }

  static SqlError notAllowed(Database database) {
    return new SqlError(
        3952,
        "Snapshot isolation transaction failed accessing database '"
            + database.name()
            + "' because snapshot isolation is not allowed in this database. Use ALTER DATABASE to"
            + " allow snapshot isolation.");
  }

  static SqlError updateConflict(Table table) {
    return new SqlError(
        3960,
        "Snapshot isolation transaction aborted due to update conflict. Another transaction has"
            + " modified or deleted the row of table '"
            + table.qualifiedName()
            + "' in database '"
            + table.database().name()
            + "'. Retry the transaction.");
  }

  static SqlError definitionChanged(Database database) {
    return new SqlError(
        3961,
        "Snapshot isolation transaction failed in database '"
            + database.name()
            + "' because the object accessed by the statement has been modified by a DDL statement"
            + " in another concurrent transaction since the start of this transaction.");
  }
}
