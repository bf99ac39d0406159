package io.tailrace.simulator.function;

import static io.tailrace.simulator.function.Call.BYTES;
import static io.tailrace.simulator.function.Call.TEXT;
import static io.tailrace.simulator.value.SqlType.FLOAT;
import static io.tailrace.simulator.value.SqlType.INT;

import io.tailrace.simulator.value.Shape;
import io.tailrace.simulator.value.ShapeBinary;
import io.tailrace.simulator.value.ShapeText;
import io.tailrace.simulator.value.Spatial;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The methods that make geometry and geography values and read them back. None computes. */
final class SpatialMethods {
  private final Registry methods;
  private final Registry staticMethods;
  private final TypeKind kind;
  private final SqlType type;

  private SpatialMethods(Registry methods, Registry staticMethods, TypeKind kind) {
    this.methods = methods;
    this.staticMethods = staticMethods;
    this.kind = kind;
    this.type = SqlType.of(kind);
  }

  static void register(Registry methods, Registry staticMethods) {
    new SpatialMethods(methods, staticMethods, TypeKind.GEOMETRY).register();
    new SpatialMethods(methods, staticMethods, TypeKind.GEOGRAPHY).register();
  }

  private void register() {
    boolean round = kind == TypeKind.GEOGRAPHY;
    constructor(
        "Point",
        List.of(FLOAT, FLOAT, INT),
        in -> round ? Shape.point(in.real(1), in.real(0)) : Shape.point(in.real(0), in.real(1)));
    constructor("STGeomFromText", List.of(TEXT, INT), in -> ShapeText.parse(in.text(0)));
    constructor("STGeomFromWKB", List.of(BYTES, INT), in -> ShapeBinary.read(in.bytes(0)));
    Map.of(
            "Point",
            Shape.Kind.POINT,
            "Line",
            Shape.Kind.LINESTRING,
            "Poly",
            Shape.Kind.POLYGON,
            "MPoint",
            Shape.Kind.MULTIPOINT,
            "MLine",
            Shape.Kind.MULTILINESTRING,
            "MPoly",
            Shape.Kind.MULTIPOLYGON,
            "GeomColl",
            Shape.Kind.GEOMETRYCOLLECTION)
        .forEach(
            (name, expected) ->
                constructor(
                    "ST" + name + "FromText",
                    List.of(TEXT, INT),
                    in -> require(ShapeText.parse(in.text(0)), expected)));
    staticMethods.add(
        kind.sqlName() + ".Parse", 1, call -> call.strict(type, List.of(type), in -> in.get(0)));
    reader("STSrid", INT, Spatial::srid);
    reader("STAsText", TEXT, value -> ShapeText.format(value.shape(), false));
    reader("AsTextZM", TEXT, value -> ShapeText.format(value.shape()));
    reader("ToString", TEXT, value -> ShapeText.format(value.shape()));
    reader("STAsBinary", BYTES, value -> ShapeBinary.write(value.shape()));
    reader("AsBinaryZM", BYTES, value -> ShapeBinary.writeWithZAndM(value.shape()));
    reader("Serialize", BYTES, Spatial::bytes);
    reader("STGeometryType", SqlType.nvarchar(4000), value -> value.shape().kind().title());
    reader("STNumPoints", INT, value -> value.shape().points().size());
    reader("STIsEmpty", SqlType.BIT, value -> value.shape().points().isEmpty());
    reader(
        "HasZ",
        SqlType.BIT,
        value -> value.shape().points().stream().anyMatch(point -> !Double.isNaN(point.z())));
    reader(
        "HasM",
        SqlType.BIT,
        value -> value.shape().points().stream().anyMatch(point -> !Double.isNaN(point.m())));
    coordinate(round ? "Long" : "STX", Shape.Point::x);
    coordinate(round ? "Lat" : "STY", Shape.Point::y);
    coordinate("Z", Shape.Point::z);
    coordinate("M", Shape.Point::m);
  }

  private static Shape require(Shape shape, Shape.Kind expected) {
    if (shape.kind() != expected) {
      throw Shape.invalid("expected " + expected + " but found " + shape.kind());
    }
    return shape;
  }

  /** The last parameter is the spatial reference identifier. */
  private void constructor(
      String name, List<SqlType> parameters, Function<Call.Inputs, Shape> shape) {
    staticMethods.add(
        kind.sqlName() + "." + name,
        parameters.size(),
        call ->
            call.strict(
                type,
                parameters,
                in -> new Spatial(kind, in.integer(in.count() - 1), shape.apply(in)).bytes()));
  }

  private void reader(String name, SqlType result, Function<Spatial, @Nullable Object> read) {
    methods.add(
        kind.sqlName() + "." + name,
        1,
        call ->
            call.strict(result, List.of(type), in -> read.apply(Spatial.read(in.bytes(0), kind))));
  }

  /** NULL unless the value is a point that has this coordinate. */
  private void coordinate(String name, Function<Shape.Point, Double> read) {
    reader(
        name,
        FLOAT,
        value ->
            value.shape().points().stream()
                .filter(point -> value.shape().kind() == Shape.Kind.POINT)
                .map(read)
                .filter(number -> !number.isNaN())
                .findFirst()
                .orElse(null));
  }
}
