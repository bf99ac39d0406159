package io.tailrace.delta.log;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.delta.kernel.defaults.internal.json.JsonUtils;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.actions.Protocol;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.TableChange;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/**
 * The lines of one commit. Kernel's transactions are not used for this: each needs a snapshot read
 * from the log, and none changes the schema of a table without column mapping.
 */
public final class CommitText {
  static final String DOMAIN = "tailrace";
  static final String ENGINE = "Tailrace";

  private static final String START = "{\"commitInfo\":{\"txnId\"";
  private static final int MAX_SUMMARY_CHARACTERS = 32 << 10;

  private final List<String> lines = new ArrayList<>();
  private final long now;
  private final boolean dataChange;
  private final long number;
  private Optional<Seal> seal = Optional.empty();

  /** A file that gets a new deletion vector is among both the removed and the added. */
  public CommitText(
      Optional<LogVersion> base,
      ProtocolAndMetadata definition,
      TableChange change,
      List<DataFile> removed,
      List<DataFile> added,
      long now) {
    this.now = now;
    this.number = base.map(version -> version.number() + 1).orElse(0L);
    this.dataChange = change.dataChange();
    String protocol = JsonUtils.rowToJson(definition.protocol().toRow());
    String metadata = JsonUtils.rowToJson(definition.metadata().toRow());
    // The id comes first, so that the start of a commit tells it from every other.
    ObjectNode info = Json.object().put("txnId", UUID.randomUUID().toString());
    info.put("timestamp", now).put("operation", change.operation()).put("engineInfo", ENGINE);
    if (definition.hasInCommitTimestamps()) {
      info.put("inCommitTimestamp", now);
    }
    // A merge that removes nothing has still read the table, to learn that its keys are new.
    boolean blind = removed.isEmpty() && change.operation().equals("WRITE");
    info.put("isolationLevel", "Serializable").put("isBlindAppend", blind);
    info.putObject("operationParameters");
    Map<String, Long> metrics = new TreeMap<>();
    metrics.put("numFiles", (long) change.added().size());
    metrics.put("numOutputRows", Seal.liveRows(change.added()));
    metrics.put("numOutputBytes", change.added().stream().mapToLong(DataFile::sizeBytes).sum());
    metrics.put(
        "numRemovedRows",
        Seal.liveRows(removed) - Seal.liveRows(added) + Seal.liveRows(change.added()));
    metrics.forEach(
        (name, value) -> info.withObjectProperty("operationMetrics").put(name, value.toString()));
    base.ifPresent(version -> info.put("readVersion", version.number()));
    if (metadata.length() <= MAX_SUMMARY_CHARACTERS) {
      info.putObject(DOMAIN).put("protocol", protocol).put("metaData", metadata);
    }
    line("commitInfo", Json.text(info));
    lines.add(domain(DOMAIN, change.state()));
    Optional<ProtocolAndMetadata> before = base.map(LogVersion::definition);
    if (!before.map(ProtocolAndMetadata::protocol).equals(Optional.of(definition.protocol()))) {
      line("protocol", protocol);
    }
    if (!before.map(ProtocolAndMetadata::metadata).equals(Optional.of(definition.metadata()))) {
      line("metaData", metadata);
    }
    removed.forEach(this::remove);
    added.forEach(this::add);
    change
        .changeFiles()
        .forEach(file -> line("cdc", Json.text(describe(file).put("dataChange", false))));
  }

  static byte[] voided(long now) {
    ObjectNode info = Json.object().put("timestamp", now).put("inCommitTimestamp", now);
    info.put("operation", "DROP TORN COMMIT").putObject("operationParameters");
    return text("commitInfo", Json.text(info)).getBytes(StandardCharsets.UTF_8);
  }

  static boolean isOurs(byte[] commit) {
    return CommitFiles.stamp(commit).startsWith(START);
  }

  /** Records the files that the table then has. The seal comes early, to outlast a cut-off end. */
  public void seal(List<DataFile> files) {
    Seal made = new Seal(number, lines.size() + 1, Seal.liveRows(files), Seal.digest(files));
    lines.add(1, domain(Seal.DOMAIN, made.toJson()));
    seal = Optional.of(made);
  }

  Optional<Seal> sealed() {
    return seal;
  }

  long number() {
    return number;
  }

  /**
   * The table as of a commit of ours, from that commit alone. This spares a run with nothing to do
   * the replay of the log, whose code takes about a second to load.
   */
  static Optional<LogVersion> summary(long number, byte[] commit, String location) {
    String text = new String(commit, StandardCharsets.UTF_8);
    if (!isOurs(commit) || !text.endsWith("}\n")) {
      return Optional.empty();
    }
    List<JsonNode> first = text.lines().limit(3).map(Json::parse).toList();
    JsonNode summary = first.get(0).path("commitInfo").path(DOMAIN);
    Optional<String> state = domainIn(first, DOMAIN);
    Optional<Seal> seal = domainIn(first, Seal.DOMAIN).map(json -> Seal.parse(json, location));
    if (!summary.isObject()
        || state.isEmpty()
        || seal.filter(found -> found.lines() != text.lines().count()).isPresent()) {
      return Optional.empty();
    }
    ProtocolAndMetadata definition =
        new ProtocolAndMetadata(
            Protocol.fromRow(
                JsonUtils.rowFromJson(summary.path("protocol").asText(), Protocol.FULL_SCHEMA)),
            Metadata.fromRow(
                JsonUtils.rowFromJson(summary.path("metaData").asText(), Metadata.FULL_SCHEMA)));
    return Optional.of(
        new LogVersion(
            number, CommitFiles.stamp(commit), definition, state, seal, Optional.empty()));
  }

  private static Optional<String> domainIn(List<JsonNode> actions, String name) {
    return actions.stream()
        .map(action -> action.path("domainMetadata"))
        .filter(domain -> domain.path("domain").asText().equals(name))
        .map(domain -> domain.path("configuration").asText())
        .findFirst();
  }

  private void add(DataFile file) {
    ObjectNode action = describe(file).put("modificationTime", file.modifiedMillis());
    if (file.statistics() != null) {
      action.put("stats", file.statistics());
    }
    if (!file.tags().isEmpty()) {
      ObjectNode tags = action.putObject("tags");
      new TreeMap<>(file.tags()).forEach(tags::put);
    }
    line("add", Json.text(action));
  }

  private void remove(DataFile file) {
    ObjectNode action = describe(file).put("deletionTimestamp", now);
    line("remove", Json.text(action.put("extendedFileMetadata", true)));
  }

  byte[] toBytes() {
    return String.join("", lines).getBytes(StandardCharsets.UTF_8);
  }

  private ObjectNode describe(DataFile file) {
    ObjectNode action = Json.object().put("path", file.uri());
    action.put("size", file.sizeBytes()).put("dataChange", dataChange).putObject("partitionValues");
    DataFile.DeletionVector vector = file.deletionVector();
    if (vector != null) {
      ObjectNode described = action.putObject("deletionVector");
      described.put("storageType", vector.storageType());
      described.put("pathOrInlineDv", vector.pathOrInlineDv());
      if (vector.offset() != null) {
        described.put("offset", vector.offset());
      }
      described.put("sizeInBytes", vector.sizeInBytes()).put("cardinality", vector.cardinality());
    }
    return action;
  }

  private void line(String kind, String action) {
    lines.add(text(kind, action));
  }

  private static String domain(String name, String configuration) {
    ObjectNode domain = Json.object().put("domain", name).put("configuration", configuration);
    return text("domainMetadata", Json.text(domain.put("removed", false)));
  }

  private static String text(String kind, String action) {
    return "{\"" + kind + "\":" + action + "}\n";
  }
}
