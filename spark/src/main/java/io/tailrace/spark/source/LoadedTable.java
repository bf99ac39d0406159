package io.tailrace.spark.source;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.TableName;
import io.tailrace.core.spi.PerKey;
import io.tailrace.sqlserver.ServerInfo;
import io.tailrace.sqlserver.SourceMetadata;
import io.tailrace.sqlserver.cdc.TableInstances;
import io.tailrace.sqlserver.schema.CaptureInstance;
import io.tailrace.sqlserver.schema.TableDescription;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.slf4j.LoggerFactory;

/**
 * What {@code load()} found out.
 *
 * @param zoneKnown false if the endpoint's zone is only the server's offset at that time
 * @param descriptions of the instances whose change tables the login may read, oldest first
 */
record LoadedTable(
    SparkSession session,
    SourceOptions options,
    Endpoint endpoint,
    boolean zoneKnown,
    ServerInfo server,
    TableInstances instances,
    List<TableDescription> descriptions,
    QuerySchema schema) {

  static LoadedTable load(SparkSession session, SourceOptions options) {
    return new Endpoint(options.connection(), ZoneOffset.UTC)
        .ask((source, cancellation) -> load(session, options, source.catalog(cancellation)));
  }

  private static LoadedTable load(
      SparkSession session, SourceOptions options, SourceMetadata catalog) {
    ServerInfo server = catalog.serverInfo();
    if (!server.cdcEnabled()) {
      throw new TailraceException(
          ErrorCode.CDC_NOT_ENABLED,
          "CDC is not enabled in the database %s.".formatted(server.database()),
          "Check Database in connectionString, or ask a DBA to run sys.sp_cdc_enable_db.");
    }
    Optional<ZoneId> zone = options.zone().or(server::trustedZone);
    if (zone.isEmpty()) {
      LoggerFactory.getLogger(LoadedTable.class)
          .warn(
              "The server does not name its time zone, so commit times are read with its present"
                  + " offset from UTC. That is wrong across a change of daylight saving time: set sourceTimeZone.");
    }
    TableInstances instances =
        InstanceOption.find(
            options.captureInstance(), catalog.list().instances(), Optional.empty());
    List<TableDescription> descriptions = describe(catalog, instances);
    return new LoadedTable(
        session,
        options,
        new Endpoint(options.connection(), zone.orElse(server.now().getOffset())),
        zone.isPresent(),
        server,
        instances,
        descriptions,
        QuerySchema.of(descriptions, options.columns()));
  }

  /** A login needs a grant only on the change tables that it comes to read. */
  static List<TableDescription> describe(SourceMetadata catalog, TableInstances instances) {
    PerKey<CaptureInstance, TableDescription> answers = catalog.describe(instances.all());
    List<TableDescription> described =
        instances.all().stream().filter(answers.values()::containsKey).map(answers::get).toList();
    return described.isEmpty() ? List.of(answers.get(instances.newest())) : described;
  }

  TableName name() {
    return instances.newest().source();
  }

  TableInstances among(List<CaptureInstance> readable) {
    return InstanceOption.find(
        options.captureInstance(), readable, Optional.of(instances.newest().sourceObjectId()));
  }
}
