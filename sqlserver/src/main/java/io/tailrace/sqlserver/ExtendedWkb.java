package io.tailrace.sqlserver;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Turns ISO well-known binary into the extended form, which also holds the SRID. Only the type
 * codes differ. JTS would do it, but it knows none of SQL Server's curves.
 */
final class ExtendedWkb {
  private static final int Z_FLAG = 0x80000000;
  private static final int M_FLAG = 0x40000000;
  private static final int SRID_FLAG = 0x20000000;
  private static final int HEADER_BYTES = 5;

  private static final int POINT = 1;
  private static final int LINE_STRING = 2;
  private static final int POLYGON = 3;
  private static final int CIRCULAR_STRING = 8;
  private static final int FULL_GLOBE = 126;

  private ExtendedWkb() {}

  /** Converts four big-endian bytes of SRID that are followed by the shape. */
  static byte[] fromSridAndWkb(byte[] value) {
    ByteBuffer shape = ByteBuffer.wrap(value.clone());
    int srid = shape.getInt();
    flagDimensions(shape);
    byte orderMark = value[Integer.BYTES];
    ByteOrder order = order(orderMark);
    int rest = Integer.BYTES + HEADER_BYTES;
    return ByteBuffer.allocate(value.length)
        .order(order)
        .put(orderMark)
        .putInt(shape.order(order).getInt(Integer.BYTES + 1) | SRID_FLAG)
        .putInt(srid)
        .put(shape.array(), rest, value.length - rest)
        .array();
  }

  /** ISO adds 1000 to a type for Z and 2000 for M; the extended form sets a bit for each. */
  private static void flagDimensions(ByteBuffer shape) {
    shape.order(order(shape.get()));
    int code = shape.getInt();
    int type = code % 1000;
    boolean hasZ = (code / 1000 & 1) != 0;
    boolean hasM = (code / 1000 & 2) != 0;
    shape.putInt(
        shape.position() - Integer.BYTES, type | (hasZ ? Z_FLAG : 0) | (hasM ? M_FLAG : 0));
    int pointBytes = Double.BYTES * (2 + (hasZ ? 1 : 0) + (hasM ? 1 : 0));
    switch (type) {
      case FULL_GLOBE -> {}
      case POINT -> skip(shape, pointBytes);
      case LINE_STRING, CIRCULAR_STRING -> skip(shape, shape.getInt() * pointBytes);
      default -> {
        for (int parts = shape.getInt(); parts > 0; parts--) {
          if (type == POLYGON) {
            skip(shape, shape.getInt() * pointBytes);
          } else {
            flagDimensions(shape);
          }
        }
      }
    }
  }

  private static void skip(ByteBuffer shape, int bytes) {
    shape.position(shape.position() + bytes);
  }

  private static ByteOrder order(byte mark) {
    return mark == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
  }
}
