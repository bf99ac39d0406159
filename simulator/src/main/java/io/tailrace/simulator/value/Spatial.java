package io.tailrace.simulator.value;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A geometry or geography value, and SQL Server's own serialization of it. */
public record Spatial(TypeKind kind, int srid, Shape shape) {
  private static final int HAS_Z = 1;
  private static final int HAS_M = 2;
  private static final int VALID = 4;
  private static final int ONE_POINT = 8;
  private static final int ONE_SEGMENT = 16;

  private record Figure(int attribute, int firstPoint) {}

  private record Node(int parent, int firstFigure, Shape.Kind kind) {}

  public Spatial {
    if (kind == TypeKind.GEOGRAPHY
        ? (srid < 4120 || srid > 4999) && (srid < 7843 || srid > 7844) && srid != 104001
        : srid < 0 || srid > 999_999) {
      throw Shape.invalid("the spatial reference identifier " + srid + " is not valid");
    }
    if (kind == TypeKind.GEOGRAPHY
        && shape.points().stream().anyMatch(point -> Math.abs(point.y()) > 90)) {
      throw Shape.invalid("a latitude must be between -90 and 90 degrees");
    }
  }

  public byte[] bytes() {
    List<Shape.Point> points = shape.points();
    List<Figure> figures = new ArrayList<>();
    List<Node> nodes = new ArrayList<>();
    flatten(shape, -1, 0, figures, nodes);
    int shortForm =
        shape.kind() == Shape.Kind.POINT && points.size() == 1
            ? ONE_POINT
            : shape.kind() == Shape.Kind.LINESTRING && points.size() == 2 ? ONE_SEGMENT : 0;
    boolean hasZ = points.stream().anyMatch(point -> !Double.isNaN(point.z()));
    boolean hasM = points.stream().anyMatch(point -> !Double.isNaN(point.m()));
    ByteBuffer out =
        ByteBuffer.allocate(18 + 32 * points.size() + 5 * figures.size() + 9 * nodes.size())
            .order(ByteOrder.LITTLE_ENDIAN);
    out.putInt(srid)
        .put((byte) 1)
        .put((byte) (VALID | shortForm | (hasZ ? HAS_Z : 0) | (hasM ? HAS_M : 0)));
    if (shortForm == 0) {
      out.putInt(points.size());
    }
    boolean latitudeFirst = kind == TypeKind.GEOGRAPHY;
    points.forEach(
        point ->
            out.putDouble(latitudeFirst ? point.y() : point.x())
                .putDouble(latitudeFirst ? point.x() : point.y()));
    if (hasZ) {
      points.forEach(point -> out.putDouble(point.z()));
    }
    if (hasM) {
      points.forEach(point -> out.putDouble(point.m()));
    }
    if (shortForm == 0) {
      out.putInt(figures.size());
      figures.forEach(figure -> out.put((byte) figure.attribute()).putInt(figure.firstPoint()));
      out.putInt(nodes.size());
      nodes.forEach(
          node ->
              out.putInt(node.parent()).putInt(node.firstFigure()).put((byte) node.kind().code()));
    }
    return Arrays.copyOf(out.array(), out.position());
  }

  /** Returns the index of the first point after the shape. */
  private static int flatten(
      Shape shape, int parent, int firstPoint, List<Figure> figures, List<Node> nodes) {
    int index = nodes.size();
    nodes.add(new Node(parent, shape.points().isEmpty() ? -1 : figures.size(), shape.kind()));
    int next = firstPoint;
    for (List<Shape.Point> points : shape.figures()) {
      // 0 is a hole, 1 a stroke and 2 an outer ring.
      figures.add(
          new Figure(shape.kind() != Shape.Kind.POLYGON ? 1 : next == firstPoint ? 2 : 0, next));
      next += points.size();
    }
    for (Shape part : shape.parts()) {
      next = flatten(part, index, next, figures, nodes);
    }
    return next;
  }

  public static Spatial read(byte[] bytes, TypeKind kind) {
    try {
      ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
      int srid = in.getInt();
      if (in.get() != 1) {
        throw SqlError.notImplemented("spatial values other than serialization version 1");
      }
      return new Spatial(kind, srid, readShape(in, kind == TypeKind.GEOGRAPHY));
    } catch (BufferUnderflowException | IndexOutOfBoundsException | IllegalArgumentException e) {
      throw Shape.invalid("the bytes are not a spatial value");
    }
  }

  private static Shape readShape(ByteBuffer in, boolean latitudeFirst) {
    int flags = in.get();
    int count = (flags & ONE_POINT) != 0 ? 1 : (flags & ONE_SEGMENT) != 0 ? 2 : in.getInt();
    Objects.checkIndex(count, in.remaining());
    double[] plane = doubles(in, 2 * count, true);
    double[] z = doubles(in, count, (flags & HAS_Z) != 0);
    double[] m = doubles(in, count, (flags & HAS_M) != 0);
    int x = latitudeFirst ? 1 : 0;
    List<Shape.Point> points =
        IntStream.range(0, count)
            .mapToObj(i -> new Shape.Point(plane[2 * i + x], plane[2 * i + 1 - x], z[i], m[i]))
            .toList();
    if ((flags & (ONE_POINT | ONE_SEGMENT)) != 0) {
      return new Shape(
          count == 1 ? Shape.Kind.POINT : Shape.Kind.LINESTRING, List.of(points), List.of());
    }
    List<Figure> starts =
        Stream.generate(() -> new Figure(in.get(), in.getInt())).limit(in.getInt()).toList();
    List<List<Shape.Point>> figures =
        IntStream.range(0, starts.size())
            .mapToObj(
                i ->
                    points.subList(
                        starts.get(i).firstPoint(),
                        i + 1 < starts.size() ? starts.get(i + 1).firstPoint() : count))
            .toList();
    List<Node> nodes =
        Stream.generate(() -> new Node(in.getInt(), in.getInt(), Shape.Kind.of(in.get())))
            .limit(in.getInt())
            .toList();
    return assemble(0, nodes, figures);
  }

  private static Shape assemble(int index, List<Node> nodes, List<List<Shape.Point>> figures) {
    Node node = nodes.get(index);
    if (node.kind().hasParts() || node.firstFigure() < 0) {
      return new Shape(
          node.kind(),
          List.of(),
          IntStream.range(index + 1, nodes.size())
              .filter(i -> nodes.get(i).parent() == index)
              .mapToObj(i -> assemble(i, nodes, figures))
              .toList());
    }
    int end =
        nodes.stream()
            .skip(index + 1L)
            .mapToInt(Node::firstFigure)
            .filter(first -> first >= 0)
            .findFirst()
            .orElse(figures.size());
    return new Shape(node.kind(), figures.subList(node.firstFigure(), end), List.of());
  }

  private static double[] doubles(ByteBuffer in, int count, boolean present) {
    double[] values = new double[count];
    Arrays.setAll(values, i -> present ? in.getDouble() : Double.NaN);
    return values;
  }
}
