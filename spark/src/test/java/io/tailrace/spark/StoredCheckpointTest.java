package io.tailrace.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * A checkpoint of format version 1, which every later build must carry on from. Never write it
 * anew. It began at {@code latest} after row 1, and failed in its first batch, which holds row 2.
 */
class StoredCheckpointTest extends SparkFixture {
  private static final String FIXTURE = "spark/src/test/fixtures/checkpoint-v1";

  @Test
  void itsBatchIsReplayedAndTheStreamGoesOn() throws Exception {
    useSimulator(
        server ->
            server.clock(Clock.fixed(Instant.parse("2026-03-02T08:15:00.250Z"), ZoneOffset.UTC)));
    source.table("t", "id int PRIMARY KEY");
    commit("INSERT t VALUES (1)");
    options.put("startingLsn", "latest");
    commit("INSERT t VALUES (2)");
    Path stored = Path.of(System.getProperty("tailrace.root"), FIXTURE);
    assertThat(stored.resolve("offsets/0"))
        .as("the simulator numbers its log as it did then")
        .content()
        .contains(source.head().toString());
    try (Stream<Path> files = Files.walk(stored)) {
      for (Path file : files.toList()) {
        Files.copy(file, checkpoint().resolve(stored.relativize(file)));
      }
    }
    commit("INSERT t VALUES (3)");

    drain();

    assertThat(read("id")).containsExactly("2", "3");
    assertThat(batchSizes()).containsExactly(1, 1);
  }

  @Test
  void aNewerFormatIsRefused() throws Exception {
    source.table("t", "id int PRIMARY KEY");
    Files.writeString(
        Files.createDirectories(checkpoint().resolve("sources/0")).resolve("start.json"),
        "{\"format_version\": 2}");

    assertThatThrownBy(this::drain).hasMessageContaining("A newer Tailrace wrote");
  }
}
