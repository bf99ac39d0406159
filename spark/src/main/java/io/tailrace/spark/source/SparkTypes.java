package io.tailrace.spark.source;

import io.tailrace.core.rows.DataType;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;

/** Between the types of a column batch and Spark's. */
final class SparkTypes {
  private SparkTypes() {}

  static org.apache.spark.sql.types.DataType of(DataType type) {
    return switch (type.kind()) {
      case BOOLEAN -> DataTypes.BooleanType;
      case SHORT -> DataTypes.ShortType;
      case INTEGER -> DataTypes.IntegerType;
      case LONG -> DataTypes.LongType;
      case FLOAT -> DataTypes.FloatType;
      case DOUBLE -> DataTypes.DoubleType;
      case DECIMAL -> DataTypes.createDecimalType(type.precision(), type.scale());
      case STRING -> DataTypes.StringType;
      case BINARY -> DataTypes.BinaryType;
      case DATE -> DataTypes.DateType;
      case TIMESTAMP_NTZ -> DataTypes.TimestampNTZType;
      case TIMESTAMP -> DataTypes.TimestampType;
    };
  }

  /** Whether every value of the narrow type is exactly a value of the wide one. */
  static boolean holds(org.apache.spark.sql.types.DataType wide, DataType narrow) {
    if (wide instanceof DecimalType decimal) {
      return DataType.decimal(decimal.precision(), decimal.scale()).holds(narrow);
    }
    return (wide.equals(DataTypes.DoubleType) && DataType.INTEGER.holds(narrow))
        || Stream.of(DataType.Kind.values())
            .filter(kind -> kind != DataType.Kind.DECIMAL)
            .map(DataType::of)
            .anyMatch(type -> of(type).equals(wide) && type.holds(narrow));
  }
}
