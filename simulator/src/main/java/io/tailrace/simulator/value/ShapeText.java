package io.tailrace.simulator.value;

import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads and writes well-known text. */
public final class ShapeText {
  private static final Pattern TOKEN = Pattern.compile("[(),]|[^\\s(),]+");

  private final Deque<String> tokens = new ArrayDeque<>();

  private ShapeText(String text) {
    TOKEN
        .matcher(text.toUpperCase(Locale.ROOT))
        .results()
        .forEach(token -> tokens.add(token.group()));
  }

  public static Shape parse(String text) {
    ShapeText parser = new ShapeText(text);
    Shape shape = parser.tagged();
    parser.require(parser.tokens.isEmpty());
    return shape;
  }

  private Shape tagged() {
    for (Shape.Kind kind : Shape.Kind.values()) {
      if (accept(kind.name())) {
        return body(kind);
      }
    }
    for (String curved : List.of("CIRCULARSTRING", "COMPOUNDCURVE", "CURVEPOLYGON", "FULLGLOBE")) {
      if (accept(curved)) {
        throw SqlError.notImplemented("the spatial shape " + curved);
      }
    }
    throw Shape.invalid("the well-known text is not valid");
  }

  private Shape body(Shape.Kind kind) {
    if (accept("EMPTY")) {
      return new Shape(kind, List.of(), List.of());
    } else if (kind.hasParts()) {
      return new Shape(kind, List.of(), list(() -> part(kind)));
    }
    List<List<Shape.Point>> figures =
        kind == Shape.Kind.POLYGON ? list(() -> list(this::point)) : List.of(list(this::point));
    for (List<Shape.Point> points : figures) {
      Shape.Point first = points.get(0);
      Shape.Point last = points.get(points.size() - 1);
      require(
          switch (kind) {
            case POINT -> points.size() == 1;
            case LINESTRING -> points.size() >= 2;
            default -> points.size() >= 4 && first.x() == last.x() && first.y() == last.y();
          });
    }
    return new Shape(kind, figures, List.of());
  }

  private Shape part(Shape.Kind whole) {
    if (whole == Shape.Kind.MULTIPOINT
        && !"(".equals(tokens.peek())
        && !"EMPTY".equals(tokens.peek())) {
      return new Shape(Shape.Kind.POINT, List.of(List.of(point())), List.of());
    }
    return whole == Shape.Kind.GEOMETRYCOLLECTION
        ? tagged()
        : body(Shape.Kind.of(whole.code() - 3));
  }

  private Shape.Point point() {
    Shape.Point point = new Shape.Point(coordinate(), coordinate(), coordinate(), coordinate());
    require(Double.isFinite(point.x()) && Double.isFinite(point.y()));
    return point;
  }

  private double coordinate() {
    String next = tokens.peek();
    if (accept("NULL")
        || next == null
        || !next.matches("[+-]?(\\d+\\.?\\d*|\\.\\d+)(E[+-]?\\d+)?")) {
      return Double.NaN;
    }
    return Double.parseDouble(tokens.remove());
  }

  private <T> List<T> list(Supplier<T> item) {
    require(accept("("));
    List<T> items = new ArrayList<>();
    do {
      items.add(item.get());
    } while (accept(","));
    require(accept(")"));
    return items;
  }

  private boolean accept(String token) {
    return token.equals(tokens.peek()) && tokens.poll() != null;
  }

  private void require(boolean valid) {
    if (!valid) {
      throw Shape.invalid("the well-known text is not valid");
    }
  }

  /** With z and m, as ToString gives it. */
  public static String format(Shape shape) {
    return format(shape, true);
  }

  public static String format(Shape shape, boolean withMeasures) {
    return shape.kind().name() + " " + formatBody(shape, withMeasures);
  }

  private static String formatBody(Shape shape, boolean withMeasures) {
    if (shape.figures().isEmpty() && shape.parts().isEmpty()) {
      return "EMPTY";
    }
    Function<List<Shape.Point>, String> figure =
        points -> joined(points, point -> formatPoint(point, withMeasures));
    return switch (shape.kind()) {
      case POINT, LINESTRING -> figure.apply(shape.figures().get(0));
      case POLYGON -> joined(shape.figures(), figure);
      case GEOMETRYCOLLECTION -> joined(shape.parts(), part -> format(part, withMeasures));
      default -> joined(shape.parts(), part -> formatBody(part, withMeasures));
    };
  }

  private static String formatPoint(Shape.Point point, boolean withMeasures) {
    int count = !withMeasures ? 2 : !Double.isNaN(point.m()) ? 4 : !Double.isNaN(point.z()) ? 3 : 2;
    return Stream.of(point.x(), point.y(), point.z(), point.m())
        .limit(count)
        .map(
            value ->
                value.isNaN()
                    ? "NULL"
                    : BigDecimal.valueOf(value).stripTrailingZeros().toPlainString())
        .collect(Collectors.joining(" "));
  }

  private static <T> String joined(List<T> items, Function<T, String> format) {
    return items.stream().map(format).collect(Collectors.joining(", ", "(", ")"));
  }
}
