package io.tailrace.sqlserver.direct;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.model.Destination;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.model.ReplicationMethod;
import io.tailrace.core.spi.PerKey;
import io.tailrace.core.spi.PollTarget;
import io.tailrace.core.spi.TableSignal;
import io.tailrace.sqlserver.ObjectState;
import io.tailrace.sqlserver.ObjectStates;
import io.tailrace.sqlserver.ServerInfo;
import io.tailrace.sqlserver.SourceDatabase;
import io.tailrace.sqlserver.SqlSource;
import io.tailrace.sqlserver.cdc.Advice;
import io.tailrace.sqlserver.cdc.PrivacyAdvice;
import io.tailrace.sqlserver.schema.ColumnChoice;
import io.tailrace.sqlserver.schema.TableDescription;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** What the polls of these methods share: finding each table in the catalog, and describing it. */
public abstract class DirectSource extends DirectReader implements SqlSource {
  /** Grants, masks and policies do not change a table's date. */
  private static final Duration DESCRIPTION_LASTS = Duration.ofMinutes(10);

  private record Described(List<Object> version, TableDescription description, Instant at) {}

  private final PipelineSpec pipeline;
  private final SourceDatabase discovered;
  private final Map<Destination, Described> described = new HashMap<>();

  /** Busy tables are looked up too, so that the server sees one text from poll to poll. */
  private final Map<Destination, ObjectStates.Wanted> wanted = new LinkedHashMap<>();

  DirectSource(PipelineSpec pipeline, SourceDatabase discovered, ReplicationMethod method) {
    super(discovered.sql(), method);
    this.pipeline = pipeline;
    this.discovered = discovered;
  }

  @Override
  public final ServerInfo server() {
    return discovered.server();
  }

  @Override
  public final Optional<TableDescription> description(Destination table) {
    return Optional.ofNullable(described.get(table)).map(Described::description);
  }

  final ObjectStates.Look look(List<PollTarget> targets, Cancellation cancellation) {
    targets.forEach(
        target ->
            wanted.put(
                key(target),
                new ObjectStates.Wanted(
                    target.table().source(),
                    target
                        .followed()
                        .or(target::stored)
                        .map(bookmark -> bookmark.origin().tableId())
                        .orElse(0))));
    return database()
        .objects(cancellation)
        .look(
            targets.isEmpty() ? List.of() : wanted.values().stream().distinct().toList(),
            server().identity().isPresent());
  }

  /** The tables that can go on. The others get their answer. */
  final List<DirectTable> tables(
      List<PollTarget> targets,
      ObjectStates.Look look,
      Answers answers,
      Cancellation cancellation) {
    Map<PollTarget, ObjectState> found = new LinkedHashMap<>();
    for (PollTarget target : targets) {
      answers.guard(
          target,
          () -> {
            List<ObjectState> objects =
                look.objects().get(Objects.requireNonNull(wanted.get(key(target))));
            Identities.find(target, objects, look.identity(), method(), discovered)
                .ifPresentOrElse(
                    object -> found.put(target, object),
                    () -> answers.put(target, new TableSignal.Outdated()));
          });
    }
    found.forEach(
        (target, object) ->
            described.computeIfPresent(
                key(target),
                (unused, old) ->
                    old.version().equals(version(target, object))
                            && look.now().isBefore(old.at().plus(DESCRIPTION_LASTS))
                        ? old
                        : null));
    PerKey<ObjectState, TableDescription> fresh =
        database()
            .catalog(cancellation)
            .describeObjects(
                found.entrySet().stream()
                    .filter(table -> !described.containsKey(key(table.getKey())))
                    .map(Map.Entry::getValue)
                    .distinct()
                    .toList());
    List<DirectTable> tables = new ArrayList<>();
    found.forEach(
        (target, object) ->
            answers.guard(
                target,
                () -> {
                  boolean isNew = !described.containsKey(key(target));
                  if (isNew) {
                    ColumnChoice first =
                        new ColumnChoice(
                            fresh.get(object),
                            target.table().configuration(),
                            server().caseSensitive());
                    discovered.requireSharedNames(
                        first.configuration(),
                        Map.of(
                            object.name(),
                            first.knownNames(
                                target
                                    .stored()
                                    .map(at -> at.layout().columns())
                                    .orElse(List.of()))),
                        cancellation);
                  }
                  TableDescription description =
                      described
                          .computeIfAbsent(
                              key(target),
                              unused ->
                                  new Described(
                                      version(target, object), fresh.get(object), look.now()))
                          .description();
                  ColumnChoice choice =
                      new ColumnChoice(
                          description, target.table().configuration(), server().caseSensitive());
                  if (isNew) {
                    Advice.onDescribed(target.table(), choice, server()).forEach(answers::notice);
                    PrivacyAdvice.of(target, choice, pipeline.objects(), server())
                        .forEach(answers::notice);
                  }
                  tables.add(
                      new DirectTable(
                          target,
                          object,
                          choice,
                          method(),
                          look.identity(),
                          look.now(),
                          discovered));
                }));
    return tables;
  }

  private static List<Object> version(PollTarget target, ObjectState object) {
    return List.of(object.id(), object.name(), object.modified(), target.drifts());
  }

  private static Destination key(PollTarget target) {
    return target.table().destination();
  }
}
