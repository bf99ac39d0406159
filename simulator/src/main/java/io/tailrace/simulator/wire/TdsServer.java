package io.tailrace.simulator.wire;

import io.tailrace.simulator.endpoint.Engine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/** Accepts clients on 127.0.0.1 and serves each on threads of its own. */
public final class TdsServer implements AutoCloseable {
  /** What all connections share. The latency delays every response. */
  public record Settings(
      Engine engine, int majorVersion, Duration latency, Interceptor interceptor) {}

  /** Deeply nested SQL is parsed and run by recursion. */
  private static final long STACK_BYTES = 16L << 20;

  private static final class Listener extends ServerSocket {
    Listener(int port) throws IOException {
      super(port, 512, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
    }

    @Override
    public TunnelSocket accept() throws IOException {
      TunnelSocket socket = new TunnelSocket();
      implAccept(socket);
      return socket;
    }
  }

  private final Listener listener;
  private final Settings settings;
  private final CompletableFuture<Void> stoppedAccepting = new CompletableFuture<>();
  private final Set<ClientConnection> connections = ConcurrentHashMap.newKeySet();

  private TdsServer(Listener listener, Settings settings) {
    this.listener = listener;
    this.settings = settings;
  }

  /** Port 0 picks a free one. */
  public static TdsServer start(int port, Settings settings) throws IOException {
    TdsServer server = new TdsServer(new Listener(port), settings);
    startDaemon(
        "simulator-listener",
        () -> {
          try {
            server.acceptAll();
          } finally {
            server.stoppedAccepting.complete(null);
          }
        });
    return server;
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** The self-signed certificate in PEM form, for clients that check it. */
  public static String certificate() {
    return SelfSignedIdentity.INSTANCE.pem();
  }

  private void acceptAll() {
    for (int number = 1; !listener.isClosed(); number++) {
      try {
        serve(new ClientConnection(number, listener.accept(), settings), number);
      } catch (IOException e) {
        // The listener was closed, or file descriptors ran short and may come back.
        LockSupport.parkNanos(listener.isClosed() ? 0 : 10_000_000);
      }
    }
  }

  private void serve(ClientConnection connection, int number) {
    connections.add(connection);
    if (listener.isClosed()) {
      connection.close();
    }
    startDaemon(
        "simulator-connection-" + number,
        () -> {
          try {
            connection.serve();
          } finally {
            connections.remove(connection);
          }
        });
  }

  static void startDaemon(String name, Runnable work) {
    Thread thread = new Thread(null, work, name, STACK_BYTES);
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() {
    try {
      listener.close();
      // The port stays taken until the blocked accept has returned.
      stoppedAccepting.join();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      connections.forEach(ClientConnection::close);
    }
  }
}
