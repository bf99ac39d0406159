package io.tailrace.pipeline.alert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.core.closure.StopReason;
import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.event.Event;
import io.tailrace.core.model.WebhookSpec;
import io.tailrace.pipeline.testing.ManualClock;
import io.tailrace.pipeline.testing.Rig;
import io.tailrace.pipeline.update.UpdateListener;
import io.tailrace.pipeline.update.UpdateReport;
import io.tailrace.pipeline.update.UpdateRequest;
import io.tailrace.pipeline.update.UpdateRunner;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WebhookTest {
  private final ManualClock clock = new ManualClock(Instant.parse("2025-01-01T10:00:00Z"));
  private final List<Event> events = new CopyOnWriteArrayList<>();
  private Receiver receiver;
  private Rig rig;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    receiver = new Receiver();
    rig = new Rig(folder, "", server -> server.clock(clock.forServer())).clock(clock);
    rig.set(
        "webhook", "{url: '%s', headers: {Authorization: Bearer t0ken}}".formatted(receiver.url()));
    rig.source.table("t", "id int PRIMARY KEY");
    rig.source.capture();
  }

  @AfterEach
  void stop() throws Exception {
    rig.close();
    receiver.close();
  }

  @Test
  void tablesThatFailTogetherShareOneMessage() {
    rig.objects(
        "{table: {source_table: dbo.t}}",
        "{table: {source_table: 'dbo.<!here>'}}",
        "{table: {source_table: dbo.b}}");
    List<JsonNode> bodies = new ArrayList<>();

    rig.update();

    Receiver.Post post = receiver.posts.element();
    receiver.posts.forEach(each -> each.body().get("alerts").forEach(bodies::add));
    assertThat(post.authorization()).isEqualTo("Bearer t0ken");
    assertThat(post.body().get("pipeline").asText()).isEqualTo("test");
    assertThat(post.body().get("text").asText())
        .contains("TABLE_NOT_FOUND", "‹!here›")
        .doesNotContain("<");
    assertThat(bodies)
        .extracting(alert -> alert.get("table").asText())
        .containsExactlyInAnyOrder("dbo.<!here>", "dbo.b");
  }

  @Test
  void aTroubleIsPostedOnceAnHourAndAgainWhenItComesBack() {
    UpdateRunner served = rig.updater();
    update(served);
    assertThat(receiver.posts).isEmpty();

    clock.advance(Duration.ofMinutes(20));
    update(served);
    assertThat(receiver.alerts()).containsExactly("capture-stalled CAPTURE_STALLED null");

    clock.advance(Duration.ofMinutes(59));
    update(served);
    assertThat(receiver.posts).isEmpty();

    clock.advance(Duration.ofMinutes(1));
    update(served);
    assertThat(receiver.alerts()).hasSize(1);

    rig.source.sql("INSERT t VALUES (1)");
    rig.source.capture();
    Rig.converged(update(served));
    clock.advance(Duration.ofMinutes(20));
    update(served);
    assertThat(receiver.alerts()).hasSize(1);
  }

  @Test
  void lowRetentionHeadroomIsPosted() {
    rig.source.sql("INSERT t VALUES (1)");
    rig.run();
    clock.advance(Duration.ofHours(60));
    rig.source.sql("INSERT t VALUES (2)");

    rig.run();

    assertThat(receiver.alerts()).containsExactly("retention-near RETENTION_NEAR dbo.t");
  }

  @Test
  void aBusyWebhookIsTriedAgain() {
    receiver.statuses.add(503);
    rig.set("connection", "{url: '%s', password: wrong}".formatted(rig.source.url()));

    update(rig.updater());

    receiver.posts.remove();
    assertThat(receiver.alerts()).containsExactly("failure LOGIN_REFUSED null");
    assertThat(undelivered()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {307, 404, Receiver.SILENCE})
  void anUndeliveredAlertWarnsWithNoSecretAndComesAgain(int status) {
    UpdateRunner served = rig.updater();
    update(served);
    clock.advance(Duration.ofMinutes(20));
    receiver.statuses.add(status);

    assertThat(update(served).reason()).isEqualTo(StopReason.CAPTURE_STALLED);

    assertThat(undelivered())
        .isNotEmpty()
        .noneMatch(text -> text.contains("s3cret") || text.contains("t0ken"));
    assertThat(receiver.alerts()).hasSize(1);
    update(served);
    assertThat(receiver.alerts()).hasSize(1);
  }

  @Test
  void anAlertDoesNotWaitForTheEndOfARun() throws InterruptedException {
    Webhook webhook = new Webhook("test", new WebhookSpec(receiver.url(), Map.of()), clock);
    try (Webhook.Watch watch = webhook.watch(warning -> {})) {
      watch.onFailure(new TailraceException(ErrorCode.STORAGE_FAILED, "It is full.", "Free some."));

      assertThat(receiver.posts.take().body().at("/alerts/0/message").asText())
          .isEqualTo("It is full. Free some.");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{url: s3cret}",
        "{url: 'ftp://127.0.0.1/s3cret'}",
        "{url: 'http://127.0.0.1/a s3cret'}",
        "{url: 'http://127.0.0.1:99999/s3cret'}",
        "{url: 'http://me:s3cret@127.0.0.1/'}",
        "{url: 'http://127.0.0.1/', headers: {Host: s3cret}}",
        "{url: 'http://127.0.0.1/', headers: {Authorization: \"s3cret\\nmore\"}}",
        "{headers: {Authorization: s3cret}}",
        "http://127.0.0.1/s3cret"
      })
  void aWrongSettingIsRefusedWithoutShowingIt(String setting) {
    assertThatThrownBy(rig.set("webhook", setting)::pipeline)
        .isInstanceOfSatisfying(
            TailraceException.class,
            error -> assertThat(error.code()).isEqualTo(ErrorCode.INVALID_PIPELINE))
        .hasMessageNotContaining("s3cret")
        .hasNoCause();
  }

  private UpdateReport update(UpdateRunner updater) {
    return updater.run(
        UpdateRequest.of(UpdateRequest.Cause.JOB_TASK),
        new UpdateListener() {
          @Override
          public void onEvent(Event event) {
            events.add(event);
          }
        },
        new Cancellation());
  }

  private List<String> undelivered() {
    return events.stream()
        .filter(event -> event.details().contains("WEBHOOK_FAILED"))
        .map(Event::message)
        .toList();
  }
}
