package io.tailrace.parquet;

import io.tailrace.core.rows.DataType;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.IntType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;

/** The schema in a file's footer: a tree, stored depth first. */
final class ParquetSchema {
  private static final int MAX_INT_DECIMAL_DIGITS = 9;

  /**
   * A column found in a file.
   *
   * @param presentLevel the definition level of a value that is not null
   */
  record Stored(List<String> path, SchemaElement element, int presentLevel, boolean repeated) {}

  private ParquetSchema() {}

  /** A struct is written as never null, so that all columns have the same levels. */
  static List<SchemaElement> describe(List<Leaf> leaves) {
    SchemaElement root = new SchemaElement("schema");
    List<SchemaElement> elements = new ArrayList<>(List.of(root));
    SchemaElement parent = root;
    for (Leaf leaf : leaves) {
      String outerName = leaf.path().get(0);
      if (leaf.path().size() == 1) {
        parent = root;
      } else if (parent.equals(root) || !parent.getName().equals(outerName)) {
        parent = new SchemaElement(outerName).setRepetition_type(FieldRepetitionType.REQUIRED);
        elements.add(parent);
        root.setNum_children(root.getNum_children() + 1);
      }
      parent.setNum_children(parent.getNum_children() + 1);
      elements.add(describe(leaf));
    }
    return elements;
  }

  static List<Stored> columns(List<SchemaElement> schema) {
    List<Stored> columns = new ArrayList<>();
    Iterator<SchemaElement> elements = schema.iterator();
    collect(new Stored(List.of(), elements.next(), 0, false), elements, columns);
    return columns;
  }

  static Type physicalType(DataType type) {
    return switch (type.kind()) {
      case BOOLEAN -> Type.BOOLEAN;
      case SHORT, INTEGER, DATE -> Type.INT32;
      case LONG, TIMESTAMP, TIMESTAMP_NTZ -> Type.INT64;
      case FLOAT -> Type.FLOAT;
      case DOUBLE -> Type.DOUBLE;
      case STRING, BINARY -> Type.BYTE_ARRAY;
      case DECIMAL -> {
        if (type.heldAsBytes()) {
          yield Type.FIXED_LEN_BYTE_ARRAY;
        }
        yield type.precision() <= MAX_INT_DECIMAL_DIGITS ? Type.INT32 : Type.INT64;
      }
    };
  }

  /** The type of a stored column, if it is one that can have been widened since. */
  static Optional<DataType> narrowType(SchemaElement stored) {
    LogicalType logical = stored.isSetLogicalType() ? stored.getLogicalType() : new LogicalType();
    if (logical.isSetDECIMAL()) {
      return Optional.of(
          DataType.decimal(logical.getDECIMAL().getPrecision(), logical.getDECIMAL().getScale()));
    }
    if (stored.getConverted_type() == ConvertedType.DECIMAL) {
      return Optional.of(DataType.decimal(stored.getPrecision(), stored.getScale()));
    }
    if (logical.isSetDATE() || stored.getConverted_type() == ConvertedType.DATE) {
      return Optional.of(DataType.DATE);
    }
    return switch (stored.getType()) {
      case INT32 -> Optional.of(DataType.INTEGER);
      case INT64 -> Optional.of(DataType.LONG);
      case FLOAT -> Optional.of(DataType.FLOAT);
      default -> Optional.empty();
    };
  }

  private static void collect(Stored parent, Iterator<SchemaElement> elements, List<Stored> into) {
    for (int i = 0; i < parent.element().getNum_children(); i++) {
      SchemaElement element = elements.next();
      FieldRepetitionType repetition = element.getRepetition_type();
      Stored child =
          new Stored(
              Stream.concat(parent.path().stream(), Stream.of(element.getName())).toList(),
              element,
              parent.presentLevel() + (repetition == FieldRepetitionType.REQUIRED ? 0 : 1),
              parent.repeated() || repetition == FieldRepetitionType.REPEATED);
      if (element.getNum_children() > 0) {
        collect(child, elements, into);
      } else {
        into.add(child);
      }
    }
  }

  private static SchemaElement describe(Leaf leaf) {
    DataType type = leaf.type();
    SchemaElement element =
        new SchemaElement(leaf.name())
            .setRepetition_type(FieldRepetitionType.OPTIONAL)
            .setType(physicalType(type));
    if (leaf.id() != 0) {
      element.setField_id(leaf.id());
    }
    if (element.getType() == Type.FIXED_LEN_BYTE_ARRAY) {
      element.setType_length(DataType.WIDE_DECIMAL_BYTES);
    }
    return switch (type.kind()) {
      case SHORT ->
          element
              .setConverted_type(ConvertedType.INT_16)
              .setLogicalType(LogicalType.INTEGER(new IntType((byte) Short.SIZE, true)));
      case DECIMAL ->
          element
              .setConverted_type(ConvertedType.DECIMAL)
              .setPrecision(type.precision())
              .setScale(type.scale())
              .setLogicalType(LogicalType.DECIMAL(new DecimalType(type.scale(), type.precision())));
      case STRING ->
          element
              .setConverted_type(ConvertedType.UTF8)
              .setLogicalType(LogicalType.STRING(new StringType()));
      case DATE ->
          element
              .setConverted_type(ConvertedType.DATE)
              .setLogicalType(LogicalType.DATE(new DateType()));
      case TIMESTAMP ->
          element.setConverted_type(ConvertedType.TIMESTAMP_MICROS).setLogicalType(micros(true));
      case TIMESTAMP_NTZ -> element.setLogicalType(micros(false));
      case BOOLEAN, INTEGER, LONG, FLOAT, DOUBLE, BINARY -> element;
    };
  }

  private static LogicalType micros(boolean utc) {
    return LogicalType.TIMESTAMP(new TimestampType(utc, TimeUnit.MICROS(new MicroSeconds())));
  }
}
