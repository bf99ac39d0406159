package io.tailrace.simulator.wire;

import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.Conversions;
import io.tailrace.simulator.value.Numbers;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.StoredForm;
import io.tailrace.simulator.value.TypeKind;
import io.tailrace.simulator.value.TypedValue;
import io.tailrace.simulator.value.Utf16;
import io.tailrace.simulator.value.Variant;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the type and the value of a parameter. */
final class ValueReader {
  private static final int UNTYPED_NULL = 0x1F;
  private static final int TABLE = 0xF3;

  /** The kinds with a declared size, by token. Several can share one and differ in that size. */
  private static final Map<Integer, List<TypeKind>> NULLABLE =
      Arrays.stream(TypeKind.values())
          .filter(kind -> kind != TypeKind.NULL && kind != TypeKind.ROWVERSION)
          .collect(Collectors.groupingBy(TypeTokens::nullable));

  private static final Map<Integer, List<TypeKind>> FIXED =
      Arrays.stream(TypeKind.values())
          .filter(kind -> kind != TypeKind.NULL && kind != TypeKind.ROWVERSION)
          .collect(Collectors.groupingBy(TypeTokens::fixed));

  private ValueReader() {}

  static TypedValue read(Input in, Collation databaseCollation) {
    int token = in.int8();
    if (token == UNTYPED_NULL) {
      return new TypedValue(SqlType.NULL, null);
    } else if (token == TABLE) {
      throw SqlError.notImplemented("table-valued parameters");
    } else if (!NULLABLE.containsKey(token)) {
      SqlType type = SqlType.of(kinds(FIXED, token).get(0));
      return typed(type, in.bytes(type.length()));
    }
    List<TypeKind> kinds = kinds(NULLABLE, token);
    TypeKind kind = kinds.get(0);
    return switch (kind) {
      case CHAR, VARCHAR, NCHAR, NVARCHAR, BINARY, VARBINARY -> {
        int size = in.int16();
        SqlType type = withCollation(sized(kind, size), in, databaseCollation);
        yield typed(
            type,
            size == TypeTokens.NO_LENGTH
                ? chunked(in)
                : unless(TypeTokens.NO_LENGTH, in.int16(), in));
      }
      case TEXT, NTEXT, IMAGE -> {
        in.int32();
        yield typed(
            withCollation(SqlType.of(kind), in, databaseCollation), unless(-1, in.int32(), in));
      }
      case XML -> {
        if (in.int8() != 0) {
          throw SqlError.notImplemented("XML schema collections");
        }
        yield typed(SqlType.XML, chunked(in));
      }
      case HIERARCHYID, GEOMETRY, GEOGRAPHY -> {
        String name = List.of(in.text8(), in.text8(), in.text8()).get(2);
        yield typed(
            SqlType.named(name, List.of(), 1)
                .orElseThrow(() -> SqlError.notImplemented("the CLR type " + name)),
            chunked(in));
      }
      case SQL_VARIANT -> {
        in.int32();
        byte[] bytes = unless(0, in.int32(), in);
        yield new TypedValue(
            SqlType.SQL_VARIANT,
            bytes == null ? null : variant(new Input(ByteBuffer.wrap(bytes)), databaseCollation));
      }
      case DATE -> typed(SqlType.DATE, unless(0, in.int8(), in));
      case TIME, DATETIME2, DATETIMEOFFSET ->
          typed(SqlType.temporal(kind, in.int8()), unless(0, in.int8(), in));
      case DECIMAL, NUMERIC -> {
        in.int8();
        yield typed(SqlType.exact(kind, in.int8(), in.int8()), unless(0, in.int8(), in));
      }
      default -> {
        int size = in.int8();
        yield typed(
            kinds.stream()
                .map(SqlType::of)
                .filter(type -> type.length() == size)
                .findFirst()
                .orElseThrow(IllegalArgumentException::new),
            unless(0, in.int8(), in));
      }
    };
  }

  private static List<TypeKind> kinds(Map<Integer, List<TypeKind>> byToken, int token) {
    List<TypeKind> kinds = byToken.get(token);
    if (kinds == null) {
      throw new SqlError(
          8009,
          "The incoming tabular data stream (TDS) remote procedure call (RPC) protocol stream is incorrect. Data type 0x%02X is unknown."
              .formatted(token));
    }
    return kinds;
  }

  private static SqlType sized(TypeKind kind, int bytes) {
    return SqlType.sized(
        kind,
        bytes == TypeTokens.NO_LENGTH
            ? SqlType.MAX
            : Math.max(1, kind.isUnicode() ? bytes / 2 : bytes));
  }

  /** A client's collation matters only for the code page of its bytes; it may send all zeros. */
  private static SqlType withCollation(SqlType type, Input in, Collation databaseCollation) {
    if (!type.kind().isText()) {
      return type;
    }
    int packed = in.int32();
    int sortId = in.int8();
    return type.withCollation(
        type.kind().isUnicode() || packed == 0
            ? databaseCollation
            : Collation.unpack(packed, sortId));
  }

  private static Variant variant(Input in, Collation databaseCollation) {
    TypeKind kind = kinds(FIXED, in.int8()).get(0);
    in.int8();
    SqlType type =
        switch (kind) {
          case DECIMAL, NUMERIC -> SqlType.exact(kind, in.int8(), in.int8());
          case TIME, DATETIME2, DATETIMEOFFSET -> SqlType.temporal(kind, in.int8());
          case CHAR, VARCHAR, NCHAR, NVARCHAR, BINARY, VARBINARY -> {
            SqlType collated = withCollation(SqlType.of(kind), in, databaseCollation);
            yield sized(kind, in.int16()).withCollationOf(collated);
          }
          default -> SqlType.of(kind);
        };
    return new Variant(type, value(type, in.bytes(in.remaining())));
  }

  private static byte @Nullable [] unless(int nullLength, int length, Input in) {
    return length == nullLength ? null : in.bytes(length);
  }

  private static byte @Nullable [] chunked(Input in) {
    if (in.int64() == -1) {
      return null;
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int size = in.int32(); size != 0; size = in.int32()) {
      bytes.writeBytes(in.bytes(size));
    }
    return bytes.toByteArray();
  }

  private static TypedValue typed(SqlType type, byte @Nullable [] bytes) {
    return new TypedValue(type, bytes == null ? null : value(type, bytes));
  }

  private static Object value(SqlType type, byte[] bytes) {
    Input in = new Input(ByteBuffer.wrap(bytes));
    return switch (type.kind()) {
      case BIT -> in.int8() != 0;
      case TINYINT -> in.int8();
      case SMALLINT -> (int) (short) in.int16();
      case INT -> in.int32();
      case BIGINT -> in.int64();
      case SMALLMONEY -> BigDecimal.valueOf(in.int32(), 4);
      case MONEY -> BigDecimal.valueOf(Long.rotateLeft(in.int64(), 32), 4);
      case DECIMAL, NUMERIC -> {
        boolean positive = in.int8() == 1;
        BigDecimal magnitude =
            new BigDecimal(StoredForm.magnitude(in.bytes(in.remaining())), type.scale());
        yield positive ? magnitude : magnitude.negate();
      }
      case REAL -> Numbers.approximate(Float.intBitsToFloat(in.int32()), type);
      case FLOAT -> Numbers.approximate(Double.longBitsToDouble(in.int64()), type);
      case SMALLDATETIME -> StoredForm.legacyDateTime(Integer.rotateLeft(in.int32(), 16), type);
      case DATETIME -> StoredForm.legacyDateTime(Long.rotateLeft(in.int64(), 32), type);
      case DATE, TIME, DATETIME2, DATETIMEOFFSET -> StoredForm.temporal(bytes, type);
      case CHAR, VARCHAR, TEXT -> new String(bytes, type.collation().charset());
      case NCHAR, NVARCHAR, NTEXT -> Utf16.decode(bytes);
      case XML ->
          Objects.requireNonNull(
              Conversions.implicit(SqlType.varbinary(SqlType.MAX), type).convert(bytes));
      case UNIQUEIDENTIFIER -> StoredForm.guid(bytes);
      default -> bytes;
    };
  }
}
