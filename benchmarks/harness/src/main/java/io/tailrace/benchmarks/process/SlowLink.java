package io.tailrace.benchmarks.process;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/** A relay that limits each connection's bandwidth, as TCP's window does over a long distance. */
public final class SlowLink implements AutoCloseable {
  private static final int BUFFER_BYTES = 16 << 10;

  /** Up to this, time lost to oversleeping is made up. A pause earns no burst beyond it. */
  private static final long CREDIT_NANOS = 5_000_000;

  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final int serverPort;
  private final long bytesPerSecond;

  public SlowLink(int serverPort, long bytesPerSecond) throws IOException {
    this.serverPort = serverPort;
    this.bytesPerSecond = bytesPerSecond;
    threads.execute(this::accept);
  }

  public int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
        threads.execute(() -> relay(client, server));
        threads.execute(() -> relay(server, client));
      }
    } catch (IOException failure) {
      if (!listener.isClosed()) {
        throw new UncheckedIOException(failure);
      }
    }
  }

  private void relay(Socket from, Socket to) {
    byte[] buffer = new byte[BUFFER_BYTES];
    try (from;
        to) {
      to.setTcpNoDelay(true);
      long due = System.nanoTime();
      InputStream in = from.getInputStream();
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        due =
            Math.max(due, System.nanoTime() - CREDIT_NANOS)
                + count * 1_000_000_000L / bytesPerSecond;
        LockSupport.parkNanos(due - System.nanoTime());
        to.getOutputStream().write(buffer, 0, count);
      }
    } catch (IOException closed) {
      // The other direction ended first. A client that lost data fails by itself.
    }
  }
}
