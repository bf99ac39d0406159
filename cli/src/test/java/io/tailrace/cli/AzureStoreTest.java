package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Hadoop's Azure driver against a stand-in, which shows that it is wired up and no more. */
@Tag("interop")
class AzureStoreTest extends StoreTest {
  private static FakeDataLake server;

  @BeforeAll
  static void start() throws IOException {
    server = new FakeDataLake();
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Override
  String root() {
    return server.url();
  }

  @Override
  Map<String, String> options() {
    return Map.of("account_key", "c2VjcmV0LWtleQ==", "fs.azure.always.use.https", "false");
  }

  @Test
  void anAccountWithoutAHierarchicalNamespaceIsRefused() throws IOException {
    try (FakeDataLake flat = new FakeDataLake()) {
      flat.hierarchical = false;
      Path pipeline = onStore(shop.pipeline(TestShop.QUICK), flat.url() + "/shop", options());

      assertThat(Result.of("run", pipeline).exits(1).toString())
          .contains("STORAGE_UNSUPPORTED", "hierarchical namespace");
    }
  }

  @Test
  void aKillInsideAReplaceLosesNothingAndItsLeftoverIsRemoved() throws IOException {
    storage.createExclusively("t/.tailrace-old-state", new byte[] {1});
    storage.createExclusively("t/.tailrace-new-1", new byte[] {2});
    storage.removeLeftovers("t", Instant.EPOCH);
    assertThat(storage.find("t/.tailrace-new-1")).isPresent();

    storage.removeLeftovers("t", Instant.now().plusSeconds(60));
    assertThat(storage.find("t/.tailrace-new-1")).isEmpty();
    assertThat(storage.read("t/state")).contains(new byte[] {1});
    storage.replace("t/state", new byte[] {3});
    assertThat(storage.read("t/state")).contains(new byte[] {3});
  }

  @Test
  void aSasTokenServesToo() throws IOException {
    Map<String, String> options =
        Map.of(
            "sas_token", "?sv=2024-11-04&sig=c2lnbmF0dXJl", "fs.azure.always.use.https", "false");
    Path pipeline = onStore(shop.pipeline(TestShop.QUICK), url, options);
    Result.of("run", pipeline).exits(0);

    assertThat(TestShop.csv(pipeline, TOTALS + "dbo.orders")).endsWith("\n3,6,two\n");
  }
}
