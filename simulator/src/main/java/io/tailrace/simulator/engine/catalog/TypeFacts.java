package io.tailrace.simulator.engine.catalog;

import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import org.jspecify.annotations.Nullable;

/** The sizes of a type as the ISO catalog views give them: null where one does not apply. */
public record TypeFacts(
    @Nullable Integer characters,
    @Nullable Integer precision,
    @Nullable Integer radix,
    @Nullable Integer scale,
    @Nullable Integer timePrecision) {

  public static TypeFacts of(SqlType type) {
    TypeKind kind = type.kind();
    if (kind.isLegacyLarge()) {
      int longest = kind.isUnicode() ? Integer.MAX_VALUE / 2 : Integer.MAX_VALUE;
      return new TypeFacts(longest, null, null, null, null);
    }
    if (kind.isApproximate()) {
      return new TypeFacts(null, type.precision(), 2, null, null);
    }
    if (kind.isNumber() && kind != TypeKind.BIT) {
      return new TypeFacts(null, type.precision(), 10, type.scale(), null);
    }
    if (kind.isTemporal()) {
      return new TypeFacts(null, null, null, null, type.scale());
    }
    boolean sized = kind.isText() || kind.isBinary() || kind.isClr() || kind == TypeKind.XML;
    return new TypeFacts(
        sized && kind != TypeKind.ROWVERSION ? type.length() : null, null, null, null, null);
  }
}
