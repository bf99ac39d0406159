package io.tailrace.simulator.engine.system;

import io.tailrace.simulator.capture.Capture;
import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.catalog.Procedure;
import io.tailrace.simulator.engine.catalog.SystemFunction;
import io.tailrace.simulator.engine.catalog.View;
import io.tailrace.simulator.query.Cursor;
import io.tailrace.simulator.query.Relation;
import io.tailrace.simulator.syntax.Name;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Finds a system object by name. */
public final class SystemObjects {
  private final Map<String, View> views = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, View> standardViews = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, Procedure> procedures = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, SystemFunction> functions =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, SystemFunction> builtIns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  public SystemObjects(Capture capture) {
    views.putAll(capture.views());
    views.putAll(ServerViews.views());
    views.putAll(ObjectViews.views());
    views.putAll(ColumnViews.views());
    views.putAll(IndexViews.views());
    views.putAll(PolicyViews.views());
    views.putAll(TrackingObjects.views());
    standardViews.putAll(InformationSchema.views());
    procedures.putAll(capture.procedures());
    procedures.putAll(ServerProcedures.procedures());
    procedures.putAll(TableProcedures.procedures());
    procedures.putAll(KeyProcedures.procedures());
    procedures.putAll(TrackingObjects.procedures());
    functions.putAll(capture.functions());
    builtIns.putAll(ClockFunctions.functions());
    builtIns.putAll(ServerFunctions.functions());
    builtIns.putAll(SecurityFunctions.functions());
    builtIns.putAll(MetadataFunctions.functions());
    builtIns.putAll(TrackingObjects.functions());
  }

  public Optional<Relation.Computed> view(Caller caller, Name name) {
    return view(name)
        .map(
            view ->
                new Relation.Computed(
                    view.shape().columns(caller.catalog().collation()),
                    arguments ->
                        Cursor.of(
                            view.rows().apply(caller, new HashSet<>(Arrays.asList(arguments))))));
  }

  private Optional<View> view(Name name) {
    if ("INFORMATION_SCHEMA".equalsIgnoreCase(name.schema())) {
      return Optional.ofNullable(standardViews.get(name.object()));
    }
    return Optional.ofNullable(inSys(name) ? views.get(name.object()) : null);
  }

  public Optional<Procedure> procedure(Name name) {
    return Optional.ofNullable(mayNameProcedure(name) ? procedures.get(name.object()) : null);
  }

  /** A system procedure is found without its schema, and under dbo too. */
  public static boolean mayNameProcedure(Name name) {
    return name.schema() == null || inSys(name) || "dbo".equalsIgnoreCase(name.schema());
  }

  public Optional<SystemFunction> function(Name name) {
    if (name.schema() == null) {
      return Optional.ofNullable(builtIns.get(name.object()));
    }
    return Optional.ofNullable(inSys(name) ? functions.get(name.object()) : null);
  }

  /** The id of a system object is negative. */
  public Optional<Integer> objectId(Name name) {
    boolean exists =
        view(name).isPresent()
            || procedure(name).isPresent()
            || (inSys(name) && function(name).isPresent());
    return exists
        ? Optional.of(name.object().toLowerCase(Locale.ROOT).hashCode() | Integer.MIN_VALUE)
        : Optional.empty();
  }

  private static boolean inSys(Name name) {
    return "sys".equalsIgnoreCase(name.schema());
  }
}
