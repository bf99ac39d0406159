package io.tailrace.pipeline.alert;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** A webhook on loopback that keeps what it is sent. */
final class Receiver implements AutoCloseable {
  static final int SILENCE = 0;

  record Post(String path, String authorization, JsonNode body) {}

  final BlockingQueue<Post> posts = new LinkedBlockingQueue<>();

  /** The next answers; 204 once they are used up. */
  final Queue<Integer> statuses = new ConcurrentLinkedQueue<>();

  private final HttpServer server;

  Receiver() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          posts.add(
              new Post(
                  exchange.getRequestURI().getPath(),
                  exchange.getRequestHeaders().getFirst("Authorization"),
                  new ObjectMapper().readTree(exchange.getRequestBody())));
          int status = Objects.requireNonNullElse(statuses.poll(), 204);
          if (status != SILENCE) {
            exchange.getResponseHeaders().add("Location", "/elsewhere");
            exchange.sendResponseHeaders(status, -1);
            exchange.close();
          }
        });
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/hook/s3cret";
  }

  /** The alerts of the one post since the last call, each as its type, code and table. */
  List<String> alerts() {
    assertThat(posts).hasSize(1);
    List<String> alerts = new ArrayList<>();
    for (JsonNode alert : posts.remove().body().get("alerts")) {
      alerts.add(
          String.join(
              " ",
              alert.get("type").asText(),
              alert.get("code").asText(),
              alert.get("table").asText()));
    }
    return alerts;
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
