package io.tailrace.simulator.value;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads and writes well-known binary, in two dimensions unless asked for more. */
public final class ShapeBinary {
  private ShapeBinary() {}

  public static byte[] write(Shape shape) {
    return write(shape, false, false);
  }

  /** In the ISO form, which adds 1000 to the type for Z and 2000 for M. */
  public static byte[] writeWithZAndM(Shape shape) {
    List<Shape.Point> points = shape.points();
    return write(
        shape,
        points.stream().anyMatch(point -> !Double.isNaN(point.z())),
        points.stream().anyMatch(point -> !Double.isNaN(point.m())));
  }

  private static byte[] write(Shape shape, boolean hasZ, boolean hasM) {
    ByteBuffer out = ByteBuffer.allocate(sizeLimit(shape)).order(ByteOrder.LITTLE_ENDIAN);
    write(shape, hasZ, hasM, out);
    return Arrays.copyOf(out.array(), out.position());
  }

  private static int sizeLimit(Shape shape) {
    return 9
        + shape.figures().stream().mapToInt(points -> 4 + 32 * points.size()).sum()
        + shape.parts().stream().mapToInt(ShapeBinary::sizeLimit).sum();
  }

  private static void write(Shape shape, boolean hasZ, boolean hasM, ByteBuffer out) {
    // The format has no empty point, so SQL Server writes an empty MULTIPOINT.
    Shape.Kind kind =
        shape.kind() == Shape.Kind.POINT && shape.figures().isEmpty()
            ? Shape.Kind.MULTIPOINT
            : shape.kind();
    out.put((byte) 1).putInt(kind.code() + (hasZ ? 1000 : 0) + (hasM ? 2000 : 0));
    if (kind.hasParts() || kind == Shape.Kind.POLYGON || shape.figures().isEmpty()) {
      out.putInt(shape.figures().size() + shape.parts().size());
    }
    for (List<Shape.Point> points : shape.figures()) {
      if (kind != Shape.Kind.POINT) {
        out.putInt(points.size());
      }
      for (Shape.Point point : points) {
        out.putDouble(point.x()).putDouble(point.y());
        if (hasZ) {
          out.putDouble(point.z());
        }
        if (hasM) {
          out.putDouble(point.m());
        }
      }
    }
    shape.parts().forEach(part -> write(part, hasZ, hasM, out));
  }

  public static Shape read(byte[] bytes) {
    try {
      return read(ByteBuffer.wrap(bytes));
    } catch (BufferUnderflowException e) {
      throw Shape.invalid("the well-known binary is not valid");
    }
  }

  private static Shape read(ByteBuffer in) {
    in.order(in.get() == 1 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
    Shape.Kind kind = Shape.Kind.of(in.getInt());
    Supplier<List<Shape.Point>> figure =
        () -> counted(in, () -> new Shape.Point(in.getDouble(), in.getDouble()));
    return switch (kind) {
      case POINT -> Shape.point(in.getDouble(), in.getDouble());
      case LINESTRING ->
          new Shape(
              kind,
              Stream.of(figure.get()).filter(points -> !points.isEmpty()).toList(),
              List.of());
      case POLYGON -> new Shape(kind, counted(in, figure), List.of());
      default -> new Shape(kind, List.of(), counted(in, () -> read(in)));
    };
  }

  private static <T> List<T> counted(ByteBuffer in, Supplier<T> item) {
    List<T> items = new ArrayList<>();
    for (int left = in.getInt(); left > 0; left--) {
      items.add(item.get());
    }
    return items;
  }
}
