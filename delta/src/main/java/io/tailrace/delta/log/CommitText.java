package io.tailrace.delta.log;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.internal.json.JsonUtils;
import io.tailrace.delta.DataFile;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/**
 * The lines of one commit. Kernel's transactions are not used for this: each needs a snapshot read
 * from the log, and none changes the schema of a table without column mapping.
 */
public final class CommitText {
  static final String DOMAIN = "tailrace";

  private final StringBuilder lines = new StringBuilder();
  private final long now = System.currentTimeMillis();
  private final boolean dataChange;

  public CommitText(
      String operation, Optional<LogVersion> base, boolean dataChange, boolean onlyAdds) {
    this.dataChange = dataChange;
    // The id comes first, so that the start of a commit tells it from every other.
    ObjectNode info = Json.object().put("txnId", UUID.randomUUID().toString());
    info.put("timestamp", now).put("operation", operation).put("engineInfo", "Tailrace");
    info.put("isolationLevel", "Serializable").put("isBlindAppend", onlyAdds);
    info.putObject("operationParameters");
    base.ifPresent(version -> info.put("readVersion", version.number()));
    line("commitInfo", Json.text(info));
  }

  public void define(Definition definition, Optional<Definition> before) {
    if (!before.map(Definition::protocol).equals(Optional.of(definition.protocol()))) {
      line("protocol", definition.protocol().toRow());
    }
    line("metaData", definition.metadata().toRow());
  }

  public void setState(String state) {
    ObjectNode action = Json.object().put("domain", DOMAIN).put("configuration", state);
    line("domainMetadata", Json.text(action.put("removed", false)));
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

  private void line(String kind, Row action) {
    line(kind, JsonUtils.rowToJson(action));
  }

  private void line(String kind, String action) {
    lines.append("{\"").append(kind).append("\":").append(action).append("}\n");
  }
}
