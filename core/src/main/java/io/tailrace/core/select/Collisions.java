package io.tailrace.core.select;

import io.tailrace.core.model.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Keeps two flows from sharing a folder. */
final class Collisions {
  record Candidate(Selected flow, boolean fromSchema) {
    String folder() {
      return flow.destination().folder().toLowerCase(Locale.ROOT);
    }
  }

  private Collisions() {}

  /** The flows, of which those are refused that contest a folder and did not have it before. */
  static List<Selected> refuse(List<Candidate> all, List<KnownFlow> known) {
    Map<String, List<Candidate>> byFolder =
        all.stream().collect(Collectors.groupingBy(Candidate::folder));
    Set<TableName> withOwnItem =
        all.stream()
            .filter(candidate -> !candidate.fromSchema())
            .map(candidate -> candidate.flow().source())
            .collect(Collectors.toSet());
    // A table's own item replaces what its schema's item would put in a contested folder.
    Predicate<Candidate> replaced =
        candidate ->
            candidate.fromSchema()
                && withOwnItem.contains(candidate.flow().source())
                && byFolder.getOrDefault(candidate.folder(), List.of()).size() > 1;

    List<Selected> flows = new ArrayList<>();
    for (Candidate candidate : all.stream().filter(replaced.negate()).toList()) {
      String folder = candidate.folder();
      List<Candidate> rivals = new ArrayList<>(byFolder.getOrDefault(folder, List.of()));
      rivals.remove(candidate);
      // A vacuum of one table would remove the files of another inside its folder.
      rivals.addAll(byFolder.getOrDefault(folder.substring(0, folder.lastIndexOf('/')), List.of()));
      rivals.removeIf(replaced);
      Selected flow = candidate.flow();
      if (folder.startsWith("_tailrace/")) {
        flow = flow.refused(SelectionMessages.collision(flow, "Tailrace's own state"));
      } else if (!rivals.isEmpty() && !isEstablished(flow, rivals, known)) {
        flow =
            flow.refused(
                SelectionMessages.collision(flow, rivals.get(0).flow().source().toString()));
      }
      flows.add(flow);
    }
    return flows;
  }

  private static boolean isEstablished(
      Selected flow, List<Candidate> rivals, List<KnownFlow> known) {
    return rivals.stream().noneMatch(rival -> rival.flow().source().equals(flow.source()))
        && known.stream()
            .anyMatch(
                earlier ->
                    earlier.destination().equals(flow.destination())
                        && earlier.source().equals(flow.source()));
  }
}
