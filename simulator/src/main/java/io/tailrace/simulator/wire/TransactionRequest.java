package io.tailrace.simulator.wire;

import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.Utf16;
import java.util.List;

/** Rewrites a transaction manager request as the T-SQL that does the same. */
final class TransactionRequest {
  private static final List<String> LEVELS =
      List.of("READ UNCOMMITTED", "READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE", "SNAPSHOT");

  private TransactionRequest() {}

  static String toSql(Input in) {
    return switch (in.int16()) {
      case 5 -> begin(in);
      case 7 -> end("COMMIT", in);
      case 8 -> end("ROLLBACK", in);
      case 9 -> "SAVE TRANSACTION" + name(in);
      default -> throw SqlError.notImplemented("distributed transactions");
    };
  }

  private static String begin(Input in) {
    int level = in.int8();
    return (level == 0 ? "" : "SET TRANSACTION ISOLATION LEVEL " + LEVELS.get(level - 1) + "; ")
        + "BEGIN TRANSACTION"
        + name(in);
  }

  private static String end(String verb, Input in) {
    String sql = verb + " TRANSACTION" + name(in);
    boolean beginAnother = (in.int8() & 1) != 0;
    return beginAnother ? sql + "; " + begin(in) : sql;
  }

  private static String name(Input in) {
    String name = Utf16.decode(in.bytes(in.int8()));
    return name.isEmpty() ? "" : " [" + name.replace("]", "]]") + "]";
  }
}
