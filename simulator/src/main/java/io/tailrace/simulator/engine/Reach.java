package io.tailrace.simulator.engine;

import io.tailrace.simulator.value.SqlError;
import java.util.Set;

/** How much an error ends. */
enum Reach {
  STATEMENT,
  /** An error in compiling a statement. Only a TRY block of a calling scope can catch it. */
  SCOPE,
  /** What THROW ends. */
  BATCH,
  /** The batch, and the open transaction with it. */
  TRANSACTION;

  private static final Set<Integer> COMPILING =
      Set.of(
          107, 109, 110, 116, 117, 120, 121, 130, 137, 144, 145, 147, 174, 189, 195, 205, 206, 207,
          208, 209, 213, 243, 257, 263, 264, 271, 273, 305, 306, 402, 447, 448, 468, 529, 911, 1011,
          1013, 1087, 4104, 4108, 4121, 8102, 8116, 8117, 8120, 8127, 8155, 8156, 22105, 22107,
          22117);
  private static final Set<Integer> ABORTING =
      Set.of(217, 235, 241, 245, 281, 295, 628, 1205, 3930, 3951, 3952, 3960, 3961, 8114, 8169);

  static Reach of(SqlError error) {
    if (ABORTING.contains(error.number())) {
      return TRANSACTION;
    }
    return COMPILING.contains(error.number()) || error.severity() == 15 ? SCOPE : STATEMENT;
  }
}
