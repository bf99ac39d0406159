package io.tailrace.spark.source;

import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;

/** A column on the heap whose values have no parts. */
abstract class FlatColumn extends ColumnVector {
  private final int size;

  FlatColumn(DataType type, int size) {
    super(type);
    this.size = size;
  }

  @Override
  public final boolean hasNull() {
    return numNulls() > 0;
  }

  @Override
  public final int numNulls() {
    return (int) IntStream.range(0, size).filter(this::isNullAt).count();
  }

  @Override
  public final ColumnarArray getArray(int row) {
    throw new UnsupportedOperationException(type + " has no elements");
  }

  @Override
  public final ColumnarMap getMap(int row) {
    throw new UnsupportedOperationException(type + " has no entries");
  }

  @Override
  public final ColumnVector getChild(int ordinal) {
    throw new UnsupportedOperationException(type + " has no fields");
  }

  @Override
  public final void close() {}
}
