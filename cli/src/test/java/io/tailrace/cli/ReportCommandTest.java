package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportCommandTest {
  @TempDir Path folder;
  private TestShop shop;
  private Path pipeline;

  @BeforeEach
  void openTheShop() throws IOException {
    shop = new TestShop(folder);
    pipeline = shop.pipeline(TestShop.QUICK);
  }

  @AfterEach
  void closeTheShop() {
    shop.close();
  }

  /** What the page's script is given, cut out where a browser would cut it. */
  static JsonNode data(String html) throws IOException {
    Matcher script = Pattern.compile("(?s)<script id=\"data\"[^>]*>(.*?)</script").matcher(html);
    assertThat(script.find()).isTrue();
    return new ObjectMapper().readTree(script.group(1));
  }

  @Test
  void thePageHoldsThePipelineAndNoSecretOrLink() throws IOException {
    String name = "</script><!--{{script}}$1";
    shop.addTable(name, "id int PRIMARY KEY");
    Result.of("run", pipeline).exits(0);
    shop.change("DELETE dbo.orders WHERE id < 3");
    Path out = folder.resolve("new folder/report.html");

    assertThat(
            Result.of("report", pipeline, "--out", out, "--json")
                .exits(0)
                .json()
                .get("out")
                .asText())
        .isEqualTo(out.toString());

    String html = Files.readString(out);
    JsonNode tables = data(html).at("/status/tables");
    assertThat(tables.has("dbo." + name)).isTrue();
    assertThat(tables.at("/dbo.orders/pending_rows").asLong()).isEqualTo(2);
    assertThat(data(html).at("/updates/0/reason").asText()).isEqualTo("lag-converged");
    assertThat(html)
        .contains("Chart.js Contributors")
        .doesNotContain(TestShop.PASSWORD, "sourceMappingURL")
        .doesNotContainPattern("<\\w+ [^>]*(src|href)=\"(?!data:)");
    assertThat(out.getParent().toFile().list()).containsExactly("report.html");
  }

  @Test
  void aPipelineThatHasNeverRunGetsAPageAndNoLake() throws IOException {
    Path target = Files.writeString(folder.resolve("target.html"), "old");
    Path link = Files.createSymbolicLink(folder.resolve("link.html"), target);

    Result.of("report", pipeline, "--out", link, "--offline").exits(0);

    assertThat(data(Files.readString(target)).get("updates")).isEmpty();
    assertThat(link).isSymbolicLink();
    assertThat(folder.resolve("the lake")).doesNotExist();
  }

  @Test
  void aWrongPlaceIsRefusedWithItsCause() throws IOException {
    String before = Files.readString(pipeline);

    assertThat(Result.of("report", pipeline, "--out", pipeline).exits(2).err())
        .contains("is the pipeline file");
    assertThat(Result.of("report", pipeline, "--out", folder).exits(2).err())
        .contains("is a folder");
    assertThat(
            Result.of("report", pipeline, "--offline", "--out", pipeline.resolve("x.html"))
                .exits(1)
                .err())
        .contains("is not a folder", "--out");
    assertThat(
            Result.of("report", pipeline, "--out", folder.resolve("x.html"), "--since", "0s")
                .exits(2)
                .err())
        .contains("--since");
    assertThat(pipeline).hasContent(before);
  }
}
