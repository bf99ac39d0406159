package io.tailrace.simulator.wire;

import io.tailrace.simulator.value.TypeKind;

/** The bytes that name types on the wire. */
final class TypeTokens {
  /** The length of a short value that is NULL, and the declared size of a (max) type. */
  static final int NO_LENGTH = 0xFFFF;

  private TypeTokens() {}

  /** The token of a type that allows NULL. The others are named by their system type id. */
  static int nullable(TypeKind kind) {
    return switch (kind) {
      case BIT -> 0x68;
      case NULL, TINYINT, SMALLINT, INT, BIGINT -> 0x26;
      case SMALLMONEY, MONEY -> 0x6E;
      case REAL, FLOAT -> 0x6D;
      case SMALLDATETIME, DATETIME -> 0x6F;
      case ROWVERSION -> TypeKind.BINARY.systemTypeId();
      default -> kind.systemTypeId();
    };
  }

  /** The token of a type inside a sql_variant, or of a parameter without a length. */
  static int fixed(TypeKind kind) {
    return kind == TypeKind.BIT ? 0x32 : kind.systemTypeId();
  }
}
