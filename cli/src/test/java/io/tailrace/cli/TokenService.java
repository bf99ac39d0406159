package io.tailrace.cli;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;

/** Stands in for Entra's token endpoint, and for the one that gives a host its managed identity. */
final class TokenService implements AutoCloseable {
  static final String TOKEN = "eyJ0eXAi.c3RhbmQtaW4.c2ln";
  static final String SECRET = "Q8-client-secret";

  /** Each as its URL and its body. */
  final List<String> requests = new CopyOnWriteArrayList<>();

  private final HttpsServer secure;
  private final HttpServer plain;

  TokenService(SSLContext tls) throws IOException {
    InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    secure = HttpsServer.create(anyPort, 0);
    secure.setHttpsConfigurator(new HttpsConfigurator(tls));
    plain = HttpServer.create(anyPort, 0);
    for (HttpServer server : List.of(secure, plain)) {
      server.createContext("/", this::answer);
      server.start();
    }
  }

  /** Under any other path, Microsoft's library would first ask Microsoft about this host. */
  String authority() {
    return "https://127.0.0.1:%d/adfs/".formatted(secure.getAddress().getPort());
  }

  int plainPort() {
    return plain.getAddress().getPort();
  }

  @Override
  public void close() {
    secure.stop(0);
    plain.stop(0);
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String body = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
      requests.add(exchange.getRequestURI() + " " + body);
      boolean known =
          List.of(body.split("&")).contains("client_secret=" + SECRET)
              || body.contains("client_assertion=")
              || SECRET.equals(exchange.getRequestHeaders().getFirst("X-IDENTITY-HEADER"));
      String answer =
          known
              ? """
                {"access_token": "%s", "token_type": "Bearer", "expires_in": 3600, "expires_on": "%d"}"""
                  .formatted(TOKEN, Instant.now().getEpochSecond() + 3600)
              : """
                {"error": "invalid_client", "error_description": "Invalid client secret provided."}""";
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(known ? 200 : 401, 0);
      exchange.getResponseBody().write(answer.getBytes(StandardCharsets.UTF_8));
    }
  }
}
