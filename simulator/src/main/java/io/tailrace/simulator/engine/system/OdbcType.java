package io.tailrace.simulator.engine.system;

import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import org.jspecify.annotations.Nullable;

/** A column's type as the ODBC catalog procedures describe it. */
record OdbcType(SqlType type, int odbcVersion) {
  private static final int DATE_OR_TIME = 9;

  int code() {
    return switch (type.kind()) {
      case CHAR -> 1;
      case NUMERIC -> 2;
      case DECIMAL, MONEY, SMALLMONEY -> 3;
      case INT, NULL -> 4;
      case SMALLINT -> 5;
      case FLOAT -> 6;
      case REAL -> 7;
      case VARCHAR -> 12;
      case DATE -> odbcVersion >= 3 ? 91 : 9;
      case SMALLDATETIME, DATETIME, DATETIME2 -> odbcVersion >= 3 ? 93 : 11;
      case TEXT -> -1;
      case BINARY, ROWVERSION -> -2;
      case VARBINARY -> -3;
      case IMAGE -> -4;
      case BIGINT -> -5;
      case TINYINT -> -6;
      case BIT -> -7;
      case NCHAR -> -8;
      case NVARCHAR -> -9;
      case NTEXT -> -10;
      case UNIQUEIDENTIFIER -> -11;
      case SQL_VARIANT -> -150;
      case HIERARCHYID, GEOMETRY, GEOGRAPHY -> -151;
      case XML -> -152;
      case TIME -> -154;
      case DATETIMEOFFSET -> -155;
    };
  }

  /** The standard's dates and timestamps share one code here, and differ in {@link #subcode}. */
  int generalCode() {
    return code() > 0 && type.kind().isTemporal() ? DATE_OR_TIME : code();
  }

  @Nullable Integer subcode() {
    if (!type.kind().isTemporal()) {
      return null;
    }
    return code() < 0 ? 0 : type.kind() == TypeKind.DATE ? 1 : 3;
  }

  /** Digits, characters or bytes. A type without a limit has 0. */
  int precision() {
    TypeKind kind = type.kind();
    if (kind.isNumber() || kind.isTemporal() || kind == TypeKind.BIT) {
      return type.precision();
    }
    if (kind == TypeKind.UNIQUEIDENTIFIER) {
      return 36;
    }
    return kind.isUnicode() ? length() / 2 : length();
  }

  /** The size of the buffer that takes a value. */
  int length() {
    return switch (type.kind()) {
      case DECIMAL, NUMERIC, MONEY, SMALLMONEY -> type.precision() + 2;
      case DATE -> 6;
      case TIME -> 12;
      case SMALLDATETIME, DATETIME, DATETIME2 -> 16;
      case DATETIMEOFFSET -> 20;
      case TEXT, IMAGE -> Integer.MAX_VALUE;
      case NTEXT -> Integer.MAX_VALUE - 1;
      case SQL_VARIANT -> 8000;
      default -> Math.max(type.maxLength(), 0);
    };
  }

  @Nullable Integer scale() {
    TypeKind kind = type.kind();
    return kind.isTemporal() || (radix() != null && !kind.isApproximate()) ? type.scale() : null;
  }

  @Nullable Integer radix() {
    if (!type.kind().isNumber() || type.kind() == TypeKind.BIT) {
      return null;
    }
    return type.kind().isApproximate() ? 2 : 10;
  }

  @Nullable Integer octetLength() {
    TypeKind kind = type.kind();
    return kind.isText() || kind.isBinary() || (code() >= -152 && code() <= -150) ? length() : null;
  }

  /** The type's number in the oldest releases, which is 0 for the types that came later. */
  int legacyCode(boolean nullable) {
    return switch (type.kind()) {
      case BIT -> 50;
      case TINYINT -> nullable ? 38 : 48;
      case SMALLINT -> nullable ? 38 : 52;
      case INT -> nullable ? 38 : 56;
      case BIGINT, NUMERIC -> nullable ? 108 : 63;
      case DECIMAL -> nullable ? 106 : 55;
      case MONEY -> nullable ? 110 : 60;
      case SMALLMONEY -> nullable ? 110 : 122;
      case REAL -> nullable ? 109 : 59;
      case FLOAT -> nullable ? 109 : 62;
      case SMALLDATETIME -> nullable ? 111 : 58;
      case DATETIME -> nullable ? 111 : 61;
      case CHAR, NCHAR -> nullable ? 39 : 47;
      case VARCHAR, NVARCHAR, SQL_VARIANT -> 39;
      case BINARY, ROWVERSION -> nullable ? 37 : 45;
      case VARBINARY, UNIQUEIDENTIFIER -> 37;
      case TEXT, NTEXT -> 35;
      case IMAGE -> 34;
      default -> 0;
    };
  }
}
