package io.tailrace.delta.log;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.delta.kernel.defaults.internal.json.JsonUtils;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.actions.Protocol;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.TableChange;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/**
 * The lines of one commit. Kernel's transactions are not used for this: each needs a snapshot read
 * from the log, and none changes the schema of a table without column mapping.
 */
public final class CommitText {
  static final String DOMAIN = "tailrace";
  private static final int MAX_SUMMARY_CHARACTERS = 32 << 10;

  private final StringBuilder lines = new StringBuilder();
  private final long now = System.currentTimeMillis();
  private final boolean dataChange;

  /** Starts with what the table is after the commit. Its files follow. */
  public CommitText(
      Optional<LogVersion> base,
      ProtocolAndMetadata definition,
      TableChange change,
      boolean onlyAdds) {
    this.dataChange = change.dataChange();
    String protocol = JsonUtils.rowToJson(definition.protocol().toRow());
    String metadata = JsonUtils.rowToJson(definition.metadata().toRow());
    // The id comes first, so that the start of a commit tells it from every other.
    ObjectNode info = Json.object().put("txnId", UUID.randomUUID().toString());
    info.put("timestamp", now).put("operation", change.operation()).put("engineInfo", "Tailrace");
    // A merge that removes nothing has still read the table, to learn that its keys are new.
    boolean blind = onlyAdds && change.operation().equals("WRITE");
    info.put("isolationLevel", "Serializable").put("isBlindAppend", blind);
    info.putObject("operationParameters");
    base.ifPresent(version -> info.put("readVersion", version.number()));
    if (metadata.length() <= MAX_SUMMARY_CHARACTERS) {
      info.putObject(DOMAIN).put("protocol", protocol).put("metaData", metadata);
    }
    line("commitInfo", Json.text(info));
    ObjectNode state = Json.object().put("domain", DOMAIN).put("configuration", change.state());
    line("domainMetadata", Json.text(state.put("removed", false)));
    Optional<ProtocolAndMetadata> before = base.map(LogVersion::definition);
    if (!before.map(ProtocolAndMetadata::protocol).equals(Optional.of(definition.protocol()))) {
      line("protocol", protocol);
    }
    if (!before.map(ProtocolAndMetadata::metadata).equals(Optional.of(definition.metadata()))) {
      line("metaData", metadata);
    }
  }

  /**
   * The table as of a commit of ours, from that commit alone. This spares a run with nothing to do
   * the replay of the log, whose code takes about a second to load.
   */
  static Optional<LogVersion> summary(long number, byte[] commit) {
    String text = new String(commit, StandardCharsets.UTF_8);
    List<String> first = text.lines().limit(2).toList();
    if (first.size() < 2
        || !text.startsWith("{\"commitInfo\":{\"txnId\"")
        || !text.endsWith("}\n")) {
      return Optional.empty();
    }
    JsonNode summary = Json.parse(first.get(0)).path("commitInfo").path(DOMAIN);
    JsonNode state = Json.parse(first.get(1)).path("domainMetadata");
    if (!summary.isObject() || !state.path("domain").asText().equals(DOMAIN)) {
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
            number,
            CommitFiles.stamp(commit),
            definition,
            Optional.of(state.path("configuration").asText()),
            Optional.empty()));
  }

  public void add(DataFile file) {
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

  public void remove(DataFile file) {
    ObjectNode action = describe(file).put("deletionTimestamp", now);
    line("remove", Json.text(action.put("extendedFileMetadata", true)));
  }

  public byte[] toBytes() {
    return lines.toString().getBytes(StandardCharsets.UTF_8);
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
    lines.append("{\"").append(kind).append("\":").append(action).append("}\n");
  }
}
