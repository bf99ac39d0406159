package io.tailrace.simulator.query;

import io.tailrace.simulator.syntax.Name;
import io.tailrace.simulator.value.SqlType;
import io.tailrace.simulator.value.TypeKind;
import java.util.List;
import java.util.Set;

/**
 * Whether an expression always gives the same value for the same row, and without floating point.
 */
final class Determinism {
  private static final Set<String> VARYING =
      Set.of("AT TIME ZONE", "DATENAME", "FORMAT", "FORMATMESSAGE", "ISDATE", "PARSENAME");
  private static final Set<String> PARTS_OF_WEEKS =
      Set.of("week", "wk", "ww", "weekday", "dw", "w");
  private static final Set<Integer> STYLES_WITH_NAMES = Set.of(106, 107, 109, 113);

  private Determinism() {}

  static boolean isPrecise(Bound value) {
    return !value.type().kind().isApproximate()
        && value.operands().stream().allMatch(Determinism::isPrecise);
  }

  static boolean holds(Surroundings session, Bound value) {
    return !value.isVolatile()
        && !varies(session, value)
        && value.operands().stream().allMatch(operand -> holds(session, operand));
  }

  private static boolean varies(Surroundings session, Bound value) {
    List<Bound> operands = value.operands();
    if (value.operator() instanceof String name) {
      return VARYING.contains(name)
          || name.startsWith("@")
          || name.startsWith("SYS.")
          || (name.equals("DATEPART")
              && PARTS_OF_WEEKS.contains(String.valueOf(operands.get(0).evaluate())))
          || session.function(Name.of(name), Calls.describe(operands)).isPresent();
    }
    if (value.operator() instanceof List<?> form) {
      return !form.get(0).equals("CAST") || conversionVaries(value);
    }
    return value.operator() instanceof SqlType && conversionVaries(value);
  }

  /**
   * Between text and a time, the result depends on the session's language unless a style rules that
   * out.
   */
  private static boolean conversionVaries(Bound conversion) {
    List<Bound> operands = conversion.operands();
    TypeKind from = operands.get(0).type().kind();
    TypeKind to = conversion.type().kind();
    boolean oldTime = from == TypeKind.DATETIME || from == TypeKind.SMALLDATETIME;
    boolean fixedStyle =
        operands.size() > 1
            && operands.get(1).operator() instanceof Bound.Literal
            && operands.get(1).evaluate() instanceof Integer style
            && (style == 20 || style == 21 || (style > 100 && !STYLES_WITH_NAMES.contains(style)));
    return from == TypeKind.SQL_VARIANT
        || (!fixedStyle && ((from.isText() && to.isTemporal()) || (oldTime && to.isText())));
  }
}
