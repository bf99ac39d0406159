package io.tailrace.simulator.value;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** A spatial shape. A point, line or polygon has figures; the other kinds have parts. */
public record Shape(Kind kind, List<List<Point>> figures, List<Shape> parts) {
  /** The kinds, with the numbers that stored values and well-known binary give them. */
  public enum Kind {
    POINT(1, "Point"),
    LINESTRING(2, "LineString"),
    POLYGON(3, "Polygon"),
    MULTIPOINT(4, "MultiPoint"),
    MULTILINESTRING(5, "MultiLineString"),
    MULTIPOLYGON(6, "MultiPolygon"),
    GEOMETRYCOLLECTION(7, "GeometryCollection");

    private final int code;
    private final String title;

    Kind(int code, String title) {
      this.code = code;
      this.title = title;
    }

    public String title() {
      return title;
    }

    int code() {
      return code;
    }

    boolean hasParts() {
      return code > 3;
    }

    static Kind of(int code) {
      return Arrays.stream(values())
          .filter(kind -> kind.code == code)
          .findFirst()
          .orElseThrow(() -> SqlError.notImplemented("spatial shape number " + code));
    }
  }

  /** In geography x is the longitude. A missing z or m is NaN. */
  public record Point(double x, double y, double z, double m) {
    public Point(double x, double y) {
      this(x, y, Double.NaN, Double.NaN);
    }
  }

  public static Shape point(double x, double y) {
    return new Shape(Kind.POINT, List.of(List.of(new Point(x, y))), List.of());
  }

  public List<Point> points() {
    return Stream.concat(
            figures.stream().flatMap(List::stream),
            parts.stream().flatMap(part -> part.points().stream()))
        .toList();
  }

  /** The error of any spatial method. */
  public static SqlError invalid(String reason) {
    return new SqlError(
        6522,
        "A .NET Framework error occurred during execution of a spatial routine: " + reason + ".");
  }
}
