package io.tailrace.simulator.function;

import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.TypeKind;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Finds a built-in function by name, in any case, and binds it to its arguments. */
public final class Functions {
  private static final Registry SCALARS = new Registry();
  private static final Registry METHODS = new Registry();
  private static final Registry STATIC_METHODS = new Registry();
  private static final Set<String> WITH_DATE_PART =
      Set.of("DATEADD", "DATEDIFF", "DATEDIFF_BIG", "DATEPART", "DATENAME", "DATETRUNC");
  private static final Set<String> VOLATILE =
      Set.of("NEWID", "NEWSEQUENTIALID", "RAND", "CRYPT_GEN_RANDOM");

  static {
    TextFunctions.register(SCALARS);
    SearchFunctions.register(SCALARS);
    NumberFunctions.register(SCALARS);
    DateFunctions.register(SCALARS);
    ValueFunctions.register(SCALARS);
    HierarchyMethods.register(METHODS, STATIC_METHODS);
    SpatialMethods.register(METHODS, STATIC_METHODS);
  }

  private Functions() {}

  /** Empty when there is no such function here. Wrong arguments throw. */
  public static Optional<Scalar> bind(String name, List<Argument> arguments) {
    return SCALARS.bind(name, arguments);
  }

  /** Whether the first argument is a bare word, which is then passed as a varchar constant. */
  public static boolean takesDatePart(String name) {
    return WITH_DATE_PART.contains(name.toUpperCase(Locale.ROOT));
  }

  /** Whether two calls with the same arguments can differ. */
  public static boolean isVolatile(String name) {
    return VOLATILE.contains(name.toUpperCase(Locale.ROOT));
  }

  /** A method or property of the first argument, such as {@code node.ToString()}. */
  public static Scalar method(String name, List<Argument> receiverThenArguments) {
    TypeKind receiver = receiverThenArguments.get(0).type().kind();
    if (!receiver.isClr() && receiver != TypeKind.XML) {
      throw new SqlError(258, 15, 1, "Cannot call methods on " + receiver.sqlName() + ".");
    }
    return method(METHODS, receiver.sqlName(), name, receiverThenArguments);
  }

  /** A method of a type, such as {@code geography::Point}. */
  public static Scalar staticMethod(String typeName, String name, List<Argument> arguments) {
    return method(STATIC_METHODS, typeName, name, arguments);
  }

  private static Scalar method(
      Registry registry, String typeName, String name, List<Argument> arguments) {
    return registry
        .bind(typeName + "." + name, arguments)
        .orElseThrow(() -> SqlError.notImplemented("the " + typeName + " method " + name));
  }

  public static Scalar atTimeZone(Argument value, Argument zone) {
    return DateFunctions.atTimeZone(new Call("AT TIME ZONE", List.of(value, zone)));
  }
}
