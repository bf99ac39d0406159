package io.tailrace.cli.monitor;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A read-only HTTP server for a few fixed paths. */
final class Endpoints implements AutoCloseable {
  private static final Pattern THIS_MACHINE =
      Pattern.compile("(?i)(localhost|127(\\.\\d+){3}|\\[::1])(:\\d+)?");

  private final ListenAddress address;
  private final Map<String, Supplier<Answer>> routes;
  private final HttpServer server;

  /** A thread for each request, so that neither a slow page nor a slow client holds up a probe. */
  private final ExecutorService threads = Executors.newCachedThreadPool();

  record Answer(int status, String type, String body) {
    static Answer text(int status, String line) {
      return new Answer(status, "text/plain", line + "\n");
    }
  }

  /** Takes the port. Requests wait until {@link #start}. */
  Endpoints(ListenAddress address, Map<String, Supplier<Answer>> routes) {
    this.address = address;
    this.routes = routes;
    // The JDK's server has no other way to bound its threads, or to drop a request that never ends.
    System.getProperties().putIfAbsent("jdk.httpserver.maxConnections", "200");
    System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "10");
    System.getProperties().putIfAbsent("sun.net.httpserver.maxRspTime", "300");
    InetSocketAddress socket = address.resolve();
    try {
      server = HttpServer.create(socket, 0);
    } catch (IOException failure) {
      throw new TailraceException(
          ErrorCode.INVALID_USAGE,
          "Cannot listen on %s: %s."
              .formatted(
                  address, socket.isUnresolved() ? "the host is unknown" : failure.getMessage()),
          "Give --listen a free port, and an address of this machine.",
          failure);
    }
    server.setExecutor(threads);
    server.createContext("/", this::handle);
  }

  void start() {
    server.start();
  }

  String url() {
    return "http://" + new ListenAddress(address.host(), server.getAddress().getPort());
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Answer answer = answer(exchange);
      Headers headers = exchange.getResponseHeaders();
      headers.set("Content-Type", answer.type() + "; charset=utf-8");
      headers.set("Cache-Control", "no-store");
      headers.set("X-Content-Type-Options", "nosniff");
      headers.set("Allow", "GET, HEAD");
      if (exchange.getRequestMethod().equals("HEAD")) {
        exchange.sendResponseHeaders(answer.status(), -1);
      } else {
        byte[] body = answer.body().getBytes(StandardCharsets.UTF_8);
        exchange.sendResponseHeaders(answer.status(), body.length);
        exchange.getResponseBody().write(body);
      }
    }
  }

  private Answer answer(HttpExchange exchange) {
    Supplier<Answer> route = routes.get(exchange.getRequestURI().getPath());
    if (!isForUs(exchange.getRequestHeaders().getFirst("Host"))) {
      return Answer.text(403, "This server is for this machine only. Ask for " + url() + ".");
    }
    if (route == null) {
      return Answer.text(
          404, "There is only " + String.join(", ", new TreeSet<>(routes.keySet())) + ".");
    }
    if (!Set.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
      return Answer.text(405, "Everything here is read-only.");
    }
    try {
      return route.get();
    } catch (RuntimeException failure) {
      TailraceException error = TailraceException.of(failure);
      return Answer.text(500, "error [%s]: %s".formatted(error.code(), error.getMessage()));
    }
  }

  /** Another site can point a name of its own at loopback, and a browser would let it read. */
  private boolean isForUs(@Nullable String host) {
    return host == null
        || !server.getAddress().getAddress().isLoopbackAddress()
        || THIS_MACHINE.matcher(host).matches()
        || host.replaceFirst(":\\d+$", "").equalsIgnoreCase(address.host());
  }
}
