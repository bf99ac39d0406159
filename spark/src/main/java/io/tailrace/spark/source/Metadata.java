package io.tailrace.spark.source;

import io.tailrace.core.rows.DataType;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/** The columns that the source adds to a table's. */
enum Metadata {
  CAPTURE_INSTANCE(DataType.STRING),
  START_LSN(DataType.STRING),
  SEQVAL(DataType.STRING),
  OPERATION(DataType.INTEGER),
  COMMAND_ID(DataType.INTEGER),
  COMMIT_TS(DataType.TIMESTAMP_NTZ),
  CHUNK(DataType.INTEGER);

  @SuppressWarnings("ImmutableEnumChecker") // A record of values.
  final DataType type;

  Metadata(DataType type) {
    this.type = type;
  }

  String columnName() {
    return "_" + name().toLowerCase(Locale.ROOT);
  }

  StructField field() {
    return DataTypes.createStructField(columnName(), SparkTypes.of(type), true);
  }

  static Optional<Metadata> named(String name) {
    return Stream.of(values())
        .filter(column -> column.columnName().equalsIgnoreCase(name))
        .findFirst();
  }

  /** Tables that the Python package's sink wrote have two more, which users may still add. */
  static boolean isReserved(String name) {
    return named(name).isPresent()
        || name.equalsIgnoreCase("_batch_id")
        || name.equalsIgnoreCase("_snapshot");
  }
}
