package io.tailrace.proof.oracle;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Replays a Delta log from its JSON commits, one version at a time. */
final class LogReader {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Target target;
  private final Function<String, Optional<byte[]>> files;
  private final Map<String, JsonNode> live = new LinkedHashMap<>();
  private final Map<String, List<Row>> decoded = new HashMap<>();
  private final Set<String> everNamed = new HashSet<>();
  private List<String> columns = List.of();
  private JsonNode state;
  private boolean hasFeed;
  private long next;

  LogReader(Target target, Function<String, Optional<byte[]>> files) {
    this.target = target;
    this.files = files;
  }

  Optional<Version> next(Function<String, Optional<byte[]>> commits) {
    Optional<byte[]> commit = commits.apply(target.commitPath(next));
    if (commit.isEmpty()) {
      return Optional.empty();
    }
    List<JsonNode> actions =
        new String(commit.get(), StandardCharsets.UTF_8).lines().map(LogReader::parse).toList();
    for (JsonNode action : actions) {
      if (action.has("remove")) {
        Violation.require(
            live.remove(identity(action.get("remove"))) != null,
            "%s removes a file that is not in the table".formatted(target.commitPath(next)));
      } else if (action.has("metaData")) {
        columns = parse(action.at("/metaData/schemaString").asText()).findValuesAsText("name");
        hasFeed = action.at("/metaData/configuration/delta.enableChangeDataFeed").asBoolean();
      } else if (action.at("/domainMetadata/domain").asText().equals("tailrace")) {
        state = parse(action.at("/domainMetadata/configuration").asText());
      }
    }
    actions.stream()
        .filter(action -> action.has("add"))
        .forEach(action -> live.put(identity(action.get("add")), action.get("add")));
    return Optional.of(
        new Version(
            target,
            next++,
            columns.stream().map(Aliases::firstName).toList(),
            columns,
            rows(),
            state,
            hasFeed ? feed(actions) : null));
  }

  /** The rows of the last version. Each of its files must be there, and whole. */
  List<Row> rows() {
    List<Row> rows = new ArrayList<>();
    live.values().forEach(add -> rows.addAll(rows(add)));
    return rows;
  }

  private List<Row> rows(JsonNode file) {
    String name = file.get("path").asText();
    byte[] content = read(name);
    Violation.require(content.length == file.get("size").asLong(), name + " has another size");
    List<Row> all =
        decoded.computeIfAbsent(
            name,
            unused ->
                DataFiles.rows(content).stream().map(row -> Hashes.plain(row, target)).toList());
    IntPredicate hidden = DataFiles.hidden(file.path("deletionVector"), this::read);
    return IntStream.range(0, all.size()).filter(hidden.negate()).mapToObj(all::get).toList();
  }

  /** A commit's change files, or with none the files that it adds and removes as changes. */
  private List<Row> feed(List<JsonNode> actions) {
    List<Row> changes = new ArrayList<>();
    boolean hasChangeFiles = actions.stream().anyMatch(action -> action.has("cdc"));
    for (JsonNode action : actions) {
      if (action.has("cdc")) {
        changes.addAll(rows(action.get("cdc")));
      } else if (!hasChangeFiles && action.at("/add/dataChange").asBoolean()) {
        rows(action.get("add")).forEach(row -> changes.add(row.with(ChangeRules.TYPE, "insert")));
      } else if (!hasChangeFiles && action.at("/remove/dataChange").asBoolean()) {
        rows(action.get("remove"))
            .forEach(row -> changes.add(row.with(ChangeRules.TYPE, "delete")));
      }
    }
    return changes;
  }

  List<String> columnNames() {
    return columns;
  }

  List<ObjectNode> files() {
    return live.values().stream().map(add -> add.<ObjectNode>deepCopy()).toList();
  }

  Set<String> neededNames() {
    Set<String> names = new HashSet<>();
    for (JsonNode add : live.values()) {
      names.add(add.get("path").asText());
      if (add.has("deletionVector")) {
        names.add(DataFiles.nameOf(add.get("deletionVector")));
      }
    }
    return names;
  }

  boolean everNamed(String name) {
    return everNamed.contains(name);
  }

  private byte[] read(String name) {
    everNamed.add(name);
    String path = target.folder() + "/" + name;
    return files
        .apply(path)
        .orElseThrow(
            () -> new Violation("A commit names a missing or unsynced file: " + path, null));
  }

  private static String identity(JsonNode file) {
    return file.get("path").asText()
        + file.at("/deletionVector/pathOrInlineDv").asText()
        + file.at("/deletionVector/offset").asText();
  }

  private static JsonNode parse(String text) {
    try {
      return JSON.readTree(text);
    } catch (IOException failure) {
      throw new Violation("A commit is not whole JSON", failure);
    }
  }
}
