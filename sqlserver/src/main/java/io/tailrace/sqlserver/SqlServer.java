package io.tailrace.sqlserver;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.model.ConnectionSpec;
import java.time.Duration;
import java.time.ZoneId;

/** One source database. Its methods may be called from many threads. */
public final class SqlServer implements AutoCloseable {
  /** The delay before the first retry, which doubles with each further one. */
  public static final Duration RETRY_DELAY = Duration.ofMillis(500);

  private final Connections connections;
  private final CommitTimes commitTimes = new CommitTimes();

  public SqlServer(ConnectionSpec connection, Duration retryDelay) {
    this(connection, Retries.ofUpdates(retryDelay));
  }

  public SqlServer(ConnectionSpec connection, Retries retries) {
    this(new Connections(connection, retries));
  }

  private SqlServer(Connections connections) {
    this.connections = connections;
  }

  /** The same database, on the same connections, with its commit times read in another zone. */
  public SqlServer inZone(ZoneId zone) {
    SqlServer view = new SqlServer(connections);
    view.useZone(zone);
    return view;
  }

  /** Another database of the server. All of them together keep to the limit on connections. */
  public SqlServer inDatabase(String database) {
    return new SqlServer(connections.inDatabase(database));
  }

  public ConnectionSpec connection() {
    return connections.spec();
  }

  /** The name that {@link #inDatabase} was given; empty for the database of the URL. */
  public String qualifier() {
    return connections.qualifier();
  }

  /** Sets the zone of the server's clock, which every commit time needs. */
  public void useZone(ZoneId zone) {
    commitTimes.useZone(zone);
  }

  public ZoneId zone() {
    return commitTimes.zone();
  }

  public SourceMetadata catalog(Cancellation cancellation) {
    return new SourceMetadata(queries(cancellation));
  }

  public Diagnostics survey(Cancellation cancellation) {
    return new Diagnostics(queries(cancellation));
  }

  public Poller poller(Cancellation cancellation) {
    return new Poller(queries(cancellation));
  }

  public ChangeReader changes(Cancellation cancellation) {
    return new ChangeReader(queries(cancellation));
  }

  public SnapshotReader snapshots(Cancellation cancellation) {
    return new SnapshotReader(queries(cancellation));
  }

  public RowLookup lookup(Cancellation cancellation) {
    return new RowLookup(queries(cancellation));
  }

  public ObjectStates objects(Cancellation cancellation) {
    return new ObjectStates(queries(cancellation));
  }

  public TrackedChanges trackedChanges(Cancellation cancellation) {
    return new TrackedChanges(queries(cancellation));
  }

  public CursorRows cursorRows(Cancellation cancellation) {
    return new CursorRows(queries(cancellation));
  }

  public CommitLog log(Cancellation cancellation) {
    return new CommitLog(queries(cancellation));
  }

  public RowSecurity rowSecurity(Cancellation cancellation) {
    return new RowSecurity(queries(cancellation));
  }

  public CaptureAdmin admin(Cancellation cancellation) {
    return new CaptureAdmin(queries(cancellation));
  }

  @Override
  public void close() {
    connections.close();
  }

  private Queries queries(Cancellation cancellation) {
    return new Queries(connections, commitTimes, cancellation);
  }
}
