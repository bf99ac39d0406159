package io.tailrace.core.apply;

import io.tailrace.core.rows.DataType;
import java.util.ArrayList;
import java.util.List;

/** The columns that follow the captured ones in a batch of change rows, and their operations. */
public final class Changes {
  public static final int OPERATION = 0;
  public static final int COMMIT_LSN = 1;
  public static final int COMMIT_TIME = 2;
  public static final int SEQUENCE = 3;
  public static final int COMMAND_ID = 4;

  public static final int SNAPSHOT = 0;
  public static final int DELETE = 1;
  public static final int INSERT = 2;
  public static final int BEFORE = 3;
  public static final int AFTER = 4;

  private Changes() {}

  public static List<DataType> types(List<DataType> captured) {
    List<DataType> types = new ArrayList<>(captured);
    types.addAll(
        List.of(
            DataType.INTEGER,
            DataType.BINARY,
            DataType.TIMESTAMP,
            DataType.BINARY,
            DataType.INTEGER));
    return types;
  }
}
