package io.tailrace.spark.source;

import io.tailrace.core.rows.Values;
import io.tailrace.core.rows.Vector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Shows Spark a vector without copying it. */
final class VectorColumn extends FlatColumn {
  private final Vector values;

  VectorColumn(DataType type, Vector values) {
    super(type, values.size());
    this.values = values;
  }

  @Override
  public boolean isNullAt(int row) {
    return values.isNull(row);
  }

  @Override
  public boolean getBoolean(int row) {
    return values.getLong(row) != 0;
  }

  @Override
  public byte getByte(int row) {
    return (byte) values.getLong(row);
  }

  @Override
  public short getShort(int row) {
    return (short) values.getLong(row);
  }

  @Override
  public int getInt(int row) {
    return (int) values.getLong(row);
  }

  @Override
  public long getLong(int row) {
    return values.getLong(row);
  }

  @Override
  public float getFloat(int row) {
    return (float) getDouble(row);
  }

  @Override
  public double getDouble(int row) {
    return Double.longBitsToDouble(values.getLong(row));
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    if (isNullAt(row)) {
      return null;
    }
    return values.type().heldAsBytes()
        ? Decimal.apply(Values.decimal(values, row), precision, scale)
        : Decimal.createUnsafe(values.getLong(row), precision, scale);
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    return isNullAt(row)
        ? null
        : UTF8String.fromBytes(
            values.bytes(), values.start(row), values.end(row) - values.start(row));
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    return isNullAt(row) ? null : values.copyBytes(row);
  }
}
