package io.tailrace.core.select;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.ObjectSpec;
import io.tailrace.core.model.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Resolves a pipeline's objects against the source's tables. */
public record Selection(
    String database, boolean caseSensitive, List<VisibleTable> tables, List<KnownFlow> known) {

  private record Candidate(Selected flow, boolean fromSchema) {
    String folder() {
      return flow.destination().folder().toLowerCase(Locale.ROOT);
    }
  }

  public List<Selected> resolve(List<ObjectSpec> objects) {
    List<Candidate> candidates = new ArrayList<>();
    for (ObjectSpec object : objects) {
      String table = object.sourceTable();
      List<TableName> sources =
          table == null
              ? schemaTables(object)
              : List.of(spelled(new TableName(object.sourceSchema(), table)));
      sources.forEach(source -> candidates.add(new Candidate(flow(object, source), table == null)));
      if (sources.isEmpty()) {
        Selected whole = flow(object, new TableName(object.sourceSchema(), "*"));
        candidates.add(new Candidate(whole.refused(emptySchema(object.sourceSchema())), true));
      }
    }
    return withoutCollisions(candidates);
  }

  /** A name as the server spells it, so that the folder does not depend on how it was typed. */
  private TableName spelled(TableName typed) {
    return Stream.concat(
            known.stream().map(KnownFlow::source), tables.stream().map(VisibleTable::name))
        .filter(name -> name.sameAs(typed, caseSensitive))
        .findFirst()
        .orElse(typed);
  }

  /**
   * Tables that were replicated stay in, so that a renamed one is followed and a lost one missed.
   */
  private List<TableName> schemaTables(ObjectSpec object) {
    Predicate<TableName> listed = name -> object.covers(name, caseSensitive);
    Set<TableName> sources = new LinkedHashSet<>();
    Set<Integer> followed = new HashSet<>();
    for (KnownFlow flow : known) {
      if (listed.test(flow.source())
          && destination(object, flow.source()).equals(flow.destination())) {
        sources.add(flow.source());
        followed.add(flow.sourceObjectId());
      }
    }
    for (VisibleTable table : tables) {
      if (table.tracked() && listed.test(table.name()) && !followed.contains(table.objectId())) {
        sources.add(spelled(table.name()));
      }
    }
    return sources.stream().sorted(Comparator.comparing(TableName::table)).toList();
  }

  private Selected flow(ObjectSpec object, TableName source) {
    Selected flow =
        new Selected(source, destination(object, source), object.configuration(), Optional.empty());
    String catalog = object.sourceCatalog();
    return catalog == null || catalog.equalsIgnoreCase(database)
        ? flow
        : flow.refused(
            new TailraceException(
                ErrorCode.TABLE_NOT_FOUND,
                "%s has source_catalog %s, but the connection is to the database %s."
                    .formatted(source, catalog, database),
                "A pipeline reads one database: correct source_catalog or the connection's url."));
  }

  private static Destination destination(ObjectSpec object, TableName source) {
    return new Destination(
        object.destinationCatalog(),
        Objects.requireNonNullElse(object.destinationSchema(), source.schema()),
        Objects.requireNonNullElse(object.destinationTable(), source.table()));
  }

  private List<Selected> withoutCollisions(List<Candidate> all) {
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
        flow = flow.refused(collision(flow, "Tailrace's own state"));
      } else if (!rivals.isEmpty() && !isEstablished(flow, rivals)) {
        flow = flow.refused(collision(flow, rivals.get(0).flow().source().toString()));
      }
      flows.add(flow);
    }
    return flows;
  }

  private boolean isEstablished(Selected flow, List<Candidate> rivals) {
    return rivals.stream().noneMatch(rival -> rival.flow().source().equals(flow.source()))
        && known.stream()
            .anyMatch(
                earlier ->
                    earlier.destination().equals(flow.destination())
                        && earlier.source().equals(flow.source()));
  }

  private static TailraceException collision(Selected flow, String rival) {
    return new TailraceException(
        ErrorCode.NAME_COLLISION,
        "The destination folder %s of %s collides with that of %s."
            .formatted(flow.destination().folder(), flow.source(), rival),
        "Give it its own destination_table.");
  }

  private TailraceException emptySchema(String schema) {
    return new TailraceException(
        ErrorCode.CDC_NOT_ENABLED,
        "Schema %s of database %s has no selected table with CDC that this login can read."
            .formatted(schema, database),
        "Check the name and exclude_tables. 'tailrace init' writes the script that enables CDC on its tables, with sys.sp_cdc_enable_table, and has the GRANT SELECT for each.");
  }
}
