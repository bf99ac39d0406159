package io.tailrace.pipeline.alert;

import io.tailrace.core.model.WebhookSpec;
import io.tailrace.engine.state.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Posts alerts to the webhook, in a bounded time. */
final class Delivery {
  /** Short enough for an update to keep both its cap and the grace of a SIGTERM. */
  static final Duration PATIENCE = Duration.ofSeconds(4);

  private static final Duration BETWEEN_TRIES = Duration.ofMillis(500);
  private static final int TRIES = 3;
  private static final int MOST_IN_TEXT = 10;

  private final String pipeline;
  private final WebhookSpec webhook;

  /** Follows no redirect, which would take the headers to another host. */
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  Delivery(String pipeline, WebhookSpec webhook) {
    this.pipeline = pipeline;
    this.webhook = webhook;
  }

  private record Message(String text, String pipeline, Instant timestamp, List<Alert> alerts) {}

  /** Returns why it failed, in words that hold no secret; empty if the webhook took them. */
  Optional<String> post(List<Alert> alerts, Instant now) throws InterruptedException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(webhook.url()))
            .header("Content-Type", "application/json")
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    Json.write(new Message(text(alerts), pipeline, now, alerts))));
    webhook.headers().forEach(request::setHeader);
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    for (int attempt = 1; ; attempt++) {
      String problem;
      try {
        int status = send(request, Duration.ofNanos(Math.max(1, deadline - System.nanoTime())));
        if (status / 100 == 2) {
          return Optional.empty();
        }
        problem = "it answered with HTTP status " + status;
        if (status < 500 && status != 429) {
          return Optional.of(problem);
        }
      } catch (HttpTimeoutException slow) {
        problem = "it did not answer in time";
      } catch (ConnectException unreachable) {
        problem = "its host cannot be reached";
      } catch (IOException failure) {
        problem = "the request failed with " + failure.getClass().getSimpleName();
      }
      if (attempt == TRIES || System.nanoTime() + 2 * BETWEEN_TRIES.toNanos() > deadline) {
        return Optional.of(problem);
      }
      Thread.sleep(BETWEEN_TRIES.toMillis());
    }
  }

  /** The answer's body is left unread, since the timeout does not cover it. */
  private int send(HttpRequest.Builder request, Duration timeout)
      throws IOException, InterruptedException {
    HttpResponse<InputStream> response =
        client.send(request.timeout(timeout).build(), HttpResponse.BodyHandlers.ofInputStream());
    response.body().close();
    return response.statusCode();
  }

  private String text(List<Alert> alerts) {
    StringBuilder text = new StringBuilder("Tailrace pipeline " + pipeline + " needs attention.");
    for (Alert alert : alerts.subList(0, Math.min(alerts.size(), MOST_IN_TEXT))) {
      String table = alert.table() == null ? "" : " in " + alert.table();
      text.append("\n%s%s: %s".formatted(alert.code(), table, alert.message()));
    }
    if (alerts.size() > MOST_IN_TEXT) {
      text.append("\nAnd ").append(alerts.size() - MOST_IN_TEXT).append(" more.");
    }
    // Chat services take what stands between these for a mention or a link.
    return text.toString().replace('<', '‹').replace('>', '›');
  }
}
