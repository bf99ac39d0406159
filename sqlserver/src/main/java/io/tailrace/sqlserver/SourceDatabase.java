package io.tailrace.sqlserver;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.event.Notice;
import io.tailrace.core.event.Warning;
import io.tailrace.core.model.TableConfiguration;
import io.tailrace.core.model.TableName;
import io.tailrace.core.select.VisibleTable;
import io.tailrace.core.spi.SourceCatalog;
import io.tailrace.core.spi.Sources;
import io.tailrace.sqlserver.schema.SharedNames;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** One database of a pipeline, and what its discovery has found. Its sources share it. */
public final class SourceDatabase {
  private record Found(ServerInfo server, Optional<ZoneId> zone, SourceMetadata.Listing listing) {}

  private final SqlServer sql;
  private final String qualifier;
  private final SharedNames sharedNames;
  private final Function<Cancellation, Map<TableName, List<String>>> allColumnNames;
  private volatile Optional<Found> found = Optional.empty();

  /**
   * Makes one that is not discovered yet.
   *
   * @param qualifier its name as its tables' names have it
   * @param allColumnNames those of the pipeline's databases together
   */
  public SourceDatabase(
      SqlServer sql,
      String qualifier,
      SharedNames sharedNames,
      Function<Cancellation, Map<TableName, List<String>>> allColumnNames) {
    this.sharedNames = sharedNames;
    this.allColumnNames = allColumnNames;
    this.sql = sql;
    this.qualifier = qualifier;
  }

  /** Asks the server about itself and its tables, and sets the zone of its commit times. */
  public Sources.Discovery discover(Cancellation cancellation) {
    ServerInfo server = sql.catalog(cancellation).serverInfo();
    Optional<ZoneId> configured = Optional.ofNullable(sql.connection().timeZone());
    Optional<ZoneId> zone = configured.filter(server::agreesWith).or(server::trustedZone);
    sql.useZone(zone.orElse(server.now().getOffset()));
    SourceMetadata.Listing listing = sql.catalog(cancellation).list(server.cdcEnabled());
    found = Optional.of(new Found(server, zone, listing));
    return new Sources.Discovery(
        catalog(server, listing.tables()),
        configured.filter(wrong -> !server.agreesWith(wrong)).stream()
            .<Notice>map(wrong -> zoneWrong(wrong, server))
            .toList());
  }

  /** Throws for a name that is excluded or hashed for many tables, and that none of them has. */
  public void requireSharedNames(
      TableConfiguration configuration,
      Map<TableName, List<String>> atHand,
      Cancellation cancellation) {
    sharedNames.require(
        configuration, server().caseSensitive(), atHand, () -> allColumnNames.apply(cancellation));
  }

  public SqlServer sql() {
    return sql;
  }

  public boolean isDiscovered() {
    return found.isPresent();
  }

  public ServerInfo server() {
    return found.orElseThrow().server();
  }

  /** The zone of the server's clock; empty if only its present offset is known. */
  public Optional<ZoneId> knownZone() {
    return found.orElseThrow().zone();
  }

  public SourceMetadata.Listing listing() {
    return found.orElseThrow().listing();
  }

  /** By the address that the user gave, which a failover does not change. */
  public String place() {
    return "%s at %s".formatted(server().database(), sql.connection().address());
  }

  public SourceCatalog catalog(ServerInfo server, List<VisibleTable> tables) {
    return new SourceCatalog(
        server.database(),
        qualifier,
        server.caseSensitive(),
        server.readOnly(),
        tables,
        Optional.empty());
  }

  private static Warning zoneWrong(ZoneId configured, ServerInfo server) {
    return new Warning(
        null,
        "TIME_ZONE_WRONG",
        "connection.time_zone is %s, but the server's clock has the offset %s now, so it is ignored."
            .formatted(configured, server.now().getOffset().getId().replace("Z", "+00:00")));
  }
}
