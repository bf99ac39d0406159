package io.tailrace.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * As much of Data Lake Storage's REST interface as Hadoop's driver uses here, in memory. It checks
 * no signature.
 */
final class FakeDataLake implements AutoCloseable {
  private static final DateTimeFormatter HTTP_TIME =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
          .withZone(ZoneOffset.UTC);

  private static final class Item {
    final boolean folder;
    final Map<Integer, byte[]> unflushed = new TreeMap<>();
    byte[] content = {};
    String tag = UUID.randomUUID().toString();
    Instant modified = Instant.now();

    Item(boolean folder) {
      this.folder = folder;
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Answers are never compared.
  private record Answer(int status, byte[] body) {
    Answer(int status) {
      this(status, new byte[0]);
    }
  }

  volatile boolean hierarchical = true;

  private final HttpServer server;
  private final NavigableMap<String, Item> items = new TreeMap<>(Map.of("", new Item(true)));

  /** One thread answers, which makes each request atomic. */
  FakeDataLake() throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/lake", this::serve);
    server.start();
  }

  String url() {
    return "abfs://lake@127.0.0.1:" + server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      Answer answer = answer(exchange, exchange.getRequestBody().readAllBytes());
      boolean empty = answer.body().length == 0 || exchange.getRequestMethod().equals("HEAD");
      exchange.sendResponseHeaders(answer.status(), empty ? -1 : answer.body().length);
      if (!empty) {
        exchange.getResponseBody().write(answer.body());
      }
    }
  }

  private Answer answer(HttpExchange exchange, byte[] body) throws IOException {
    Headers headers = exchange.getRequestHeaders();
    Map<String, String> query = new HashMap<>();
    for (String pair :
        Objects.toString(exchange.getRequestURI().getRawQuery(), "").split("&", -1)) {
      String[] parts = pair.split("=", 2);
      query.put(parts[0], decode(parts[parts.length - 1]));
    }
    String path = inContainer(decode(exchange.getRequestURI().getRawPath()));
    String method = exchange.getRequestMethod();
    String action = query.getOrDefault("action", "");
    Item item = items.get(path);

    if (action.equals("getAccessControl") && !hierarchical) {
      return error(400, "HierarchicalNamespaceNotEnabled");
    } else if (method.equals("GET") && query.containsKey("resource")) {
      return list(query.getOrDefault("directory", "").replaceAll("^/|/$", ""));
    } else if (method.equals("PUT") && action.isEmpty()) {
      if (item != null && "*".equals(headers.getFirst("If-None-Match"))) {
        return error(409, "PathAlreadyExists");
      }
      String source = headers.getFirst("x-ms-rename-source");
      return source == null
          ? create(path, query.get("resource").equals("directory"))
          : rename(inContainer(decode(source.replaceFirst("\\?.*", ""))), path);
    } else if (item == null) {
      return error(404, "PathNotFound");
    } else if (!List.of("", "*", item.tag)
        .contains(Objects.toString(headers.getFirst("If-Match"), ""))) {
      return error(412, "ConditionNotMet");
    }
    return switch (method) {
      case "HEAD" -> describe(item, exchange.getResponseHeaders());
      case "GET" -> read(item, headers.getFirst("Range"));
      case "DELETE" -> delete(path);
      default -> change(item, action, query, body);
    };
  }

  private Answer create(String path, boolean folder) {
    for (int slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1)) {
      items.putIfAbsent(path.substring(0, slash), new Item(true));
    }
    items.put(path, new Item(folder));
    return new Answer(201);
  }

  private Answer rename(String from, String to) {
    if (!items.containsKey(from)) {
      return error(404, "SourcePathNotFound");
    }
    items.put(to, items.remove(from));
    return new Answer(201);
  }

  private Answer delete(String path) {
    items.keySet().removeIf(name -> name.equals(path) || name.startsWith(path + "/"));
    return new Answer(200);
  }

  private static Answer change(Item item, String action, Map<String, String> query, byte[] body) {
    if (action.equals("append")) {
      item.unflushed.put(Integer.parseInt(query.get("position")), body);
      return new Answer(202);
    } else if (action.equals("flush")) {
      item.content = Arrays.copyOf(item.content, Integer.parseInt(query.get("position")));
      item.unflushed.forEach(
          (at, part) -> System.arraycopy(part, 0, item.content, at, part.length));
      item.unflushed.clear();
    }
    item.tag = UUID.randomUUID().toString();
    item.modified = Instant.now();
    return new Answer(200);
  }

  private static Answer describe(Item item, Headers headers) {
    headers.set("Content-Length", String.valueOf(item.content.length));
    headers.set("ETag", item.tag);
    headers.set("Last-Modified", HTTP_TIME.format(item.modified));
    headers.set("x-ms-resource-type", item.folder ? "directory" : "file");
    headers.set("x-ms-properties", "");
    return new Answer(200);
  }

  private static Answer read(Item item, String range) {
    String[] ends = range.substring("bytes=".length()).split("-", 2);
    int end = Math.min(Integer.parseInt(ends[1]) + 1, item.content.length);
    return new Answer(206, Arrays.copyOfRange(item.content, Integer.parseInt(ends[0]), end));
  }

  private Answer list(String folder) throws IOException {
    if (!items.containsKey(folder)) {
      return error(404, "PathNotFound");
    }
    String child = Pattern.quote(folder.isEmpty() ? "" : folder + "/") + "[^/]+";
    List<Map<String, Object>> paths = new ArrayList<>();
    items.forEach(
        (name, item) -> {
          if (name.matches(child)) {
            paths.add(
                Map.of(
                    "name", name,
                    "isDirectory", item.folder,
                    "contentLength", item.content.length,
                    "etag", item.tag,
                    "lastModified", HTTP_TIME.format(item.modified)));
          }
        });
    return new Answer(200, new ObjectMapper().writeValueAsBytes(Map.of("paths", paths)));
  }

  private static Answer error(int status, String code) {
    return new Answer(
        status,
        "{\"error\":{\"code\":\"%1$s\",\"message\":\"%1$s\"}}"
            .formatted(code)
            .getBytes(StandardCharsets.UTF_8));
  }

  private static String inContainer(String path) {
    return path.replaceAll("^/lake/*|/$", "");
  }

  private static String decode(String text) {
    return URLDecoder.decode(text, StandardCharsets.UTF_8);
  }
}
