package io.tailrace.simulator.function;

import static io.tailrace.simulator.value.SqlType.HIERARCHYID;

import io.tailrace.simulator.value.Converter;
import io.tailrace.simulator.value.HierarchyId;
import io.tailrace.simulator.value.SqlType;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The methods of hierarchyid. */
final class HierarchyMethods {
  private HierarchyMethods() {}

  static void register(Registry methods, Registry staticMethods) {
    List<SqlType> nodes = List.of(HIERARCHYID);
    staticMethods.add(
        "hierarchyid.GetRoot", 0, call -> new Scalar(HIERARCHYID, values -> new byte[0]));
    staticMethods.add(
        "hierarchyid.Parse", 1, call -> call.strict(HIERARCHYID, nodes, in -> in.get(0)));
    methods.add(
        "hierarchyid.ToString",
        1,
        call ->
            call.strict(
                SqlType.nvarchar(4000), nodes, in -> HierarchyId.read(in.bytes(0)).toString()));
    methods.add(
        "hierarchyid.GetLevel",
        1,
        call -> call.strict(SqlType.SMALLINT, nodes, in -> levels(in.get(0)).size()));
    methods.add(
        "hierarchyid.GetAncestor",
        2,
        call ->
            call.strict(
                HIERARCHYID,
                List.of(HIERARCHYID, SqlType.INT),
                in -> ancestor(levels(in.get(0)), in.integer(1))));
    methods.add(
        "hierarchyid.IsDescendantOf",
        2,
        call ->
            call.strict(SqlType.BIT, nodes, in -> isUnder(levels(in.get(0)), levels(in.get(1)))));
    methods.add(
        "hierarchyid.GetReparentedValue",
        3,
        call ->
            call.strict(
                HIERARCHYID,
                nodes,
                in -> reparented(levels(in.get(0)), levels(in.get(1)), levels(in.get(2)))));
    methods.add("hierarchyid.GetDescendant", 3, HierarchyMethods::descendant);
  }

  private static List<List<Long>> levels(Object node) {
    return HierarchyId.read((byte[]) node).levels();
  }

  private static byte @Nullable [] ancestor(List<List<Long>> node, int steps) {
    if (steps < 0) {
      throw HierarchyId.invalid("the number of levels cannot be negative");
    }
    return steps > node.size()
        ? null
        : new HierarchyId(node.subList(0, node.size() - steps)).bytes();
  }

  private static boolean isUnder(List<List<Long>> node, List<List<Long>> ancestor) {
    return node.size() >= ancestor.size() && node.subList(0, ancestor.size()).equals(ancestor);
  }

  private static byte[] reparented(
      List<List<Long>> node, List<List<Long>> oldRoot, List<List<Long>> newRoot) {
    if (!isUnder(node, oldRoot)) {
      throw HierarchyId.invalid("the old root is not an ancestor of the node");
    }
    return new HierarchyId(
            Stream.concat(newRoot.stream(), node.stream().skip(oldRoot.size())).toList())
        .bytes();
  }

  private static Scalar descendant(Call call) {
    Converter lower = call.converter(1, HIERARCHYID);
    Converter upper = call.converter(2, HIERARCHYID);
    return new Scalar(
        HIERARCHYID,
        values -> {
          if (!(values[0] instanceof byte[] node)) {
            return null;
          }
          List<List<Long>> parent = levels(node);
          List<Long> level =
              between(
                  lastLevel(lower.convert(values[1]), parent),
                  lastLevel(upper.convert(values[2]), parent));
          return new HierarchyId(Stream.concat(parent.stream(), Stream.of(level)).toList()).bytes();
        });
  }

  /** Empty for NULL, which stands for no bound. */
  private static List<Long> lastLevel(@Nullable Object child, List<List<Long>> parent) {
    if (child == null) {
      return List.of();
    }
    List<List<Long>> levels = levels(child);
    if (levels.size() != parent.size() + 1 || !isUnder(levels, parent)) {
      throw HierarchyId.invalid("a bound is not a child of the node");
    }
    return levels.get(parent.size());
  }

  private static List<Long> between(List<Long> low, List<Long> high) {
    if (low.isEmpty() || high.isEmpty()) {
      return List.of(!low.isEmpty() ? low.get(0) + 1 : !high.isEmpty() ? high.get(0) - 1 : 1);
    }
    long first = low.get(0);
    long gap = high.get(0) - first;
    if (gap < 0 || (gap == 0 && high.size() == 1)) {
      throw HierarchyId.invalid("the first bound is not below the second");
    }
    if (gap > 1) {
      return List.of(first + 1);
    }
    List<Long> rest =
        between(low.subList(1, low.size()), gap == 0 ? high.subList(1, high.size()) : List.of());
    return Stream.concat(Stream.of(first), rest.stream()).toList();
  }
}
