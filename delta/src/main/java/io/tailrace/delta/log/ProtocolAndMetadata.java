package io.tailrace.delta.log;

import io.delta.kernel.internal.actions.Format;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.actions.Protocol;
import io.delta.kernel.internal.tablefeatures.TableFeature;
import io.delta.kernel.internal.tablefeatures.TableFeatures;
import io.delta.kernel.internal.types.DataTypeJsonSerDe;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.types.StringType;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** A table's protocol and metadata. */
public record ProtocolAndMetadata(Protocol protocol, Metadata metadata) {
  /** The table with this schema and these properties, and the features that they need added. */
  public static ProtocolAndMetadata of(
      Optional<ProtocolAndMetadata> current, String schema, Map<String, String> properties) {
    Optional<Metadata> before = current.map(ProtocolAndMetadata::metadata);
    Metadata metadata =
        new Metadata(
            before.map(Metadata::getId).orElseGet(() -> UUID.randomUUID().toString()),
            before.flatMap(Metadata::getName),
            before.flatMap(Metadata::getDescription),
            new Format(),
            schema,
            DataTypeJsonSerDe.deserializeStructType(schema),
            VectorUtils.buildArrayValue(List.of(), StringType.STRING),
            before
                .flatMap(Metadata::getCreatedTime)
                .or(() -> Optional.of(System.currentTimeMillis())),
            VectorUtils.stringStringMapValue(properties));
    Set<TableFeature> asked =
        new HashSet<>(TableFeatures.extractFeaturePropertyOverrides(metadata)._1);
    asked.add(TableFeatures.DOMAIN_METADATA_W_FEATURE);
    Protocol protocol = current.map(ProtocolAndMetadata::protocol).orElse(new Protocol(1, 1));
    return new ProtocolAndMetadata(
        TableFeatures.autoUpgradeProtocolBasedOnMetadata(metadata, asked, protocol)
            .map(upgrade -> upgrade._1)
            .orElse(protocol),
        metadata);
  }

  public String schema() {
    return metadata.getSchemaString();
  }

  public Map<String, String> properties() {
    return metadata.getConfiguration();
  }

  /** Whether a commit may hold Tailrace's state. */
  public boolean holdsState() {
    return TableFeatures.isDomainMetadataSupported(protocol);
  }

  public void requireUnpartitioned(String location) {
    if (!metadata.getPartitionColNames().isEmpty()) {
      throw unsupported(location, "partitions");
    }
  }

  public void requireWritable(String location) {
    requireUnpartitioned(location);
    List<String> unwritable = unwritable();
    if (!unwritable.isEmpty()) {
      throw unsupported(location, String.join(", ", unwritable));
    }
  }

  List<String> unwritable() {
    List<String> found = new ArrayList<>(Features.unwritable(protocol).sorted().toList());
    if (protocol.getMinWriterVersion() > TableFeatures.TABLE_FEATURES_MIN_WRITER_VERSION) {
      found.add("writer version " + protocol.getMinWriterVersion());
    }
    if (TableFeatures.hasCheckConstraints(metadata)
        || TableFeatures.hasInvariants(metadata.getSchema())
        || metadata.getSchema().fields().stream().anyMatch(field -> !field.isNullable())) {
      found.add("CHECK or NOT NULL constraints");
    }
    if (TableFeatures.hasGeneratedColumns(metadata) || TableFeatures.hasIdentityColumns(metadata)) {
      found.add("generated or identity columns");
    }
    return found;
  }

  static TailraceException unsupported(String location, String what) {
    return new TailraceException(
        ErrorCode.TABLE_UNSUPPORTED,
        "The Delta table at %s uses %s, which Tailrace does not support.".formatted(location, what),
        "Take that off the table, or give it another destination_table.");
  }
}
