package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the settings and the query of the manual's guide as they are written. */
class IncrementalModelsTest {
  @TempDir Path folder;

  @Test
  void theQueryTakesJustWhatHasChanged() throws IOException {
    try (TestShop shop = new TestShop(folder)) {
      Path pipeline = shop.pipeline(TestShop.QUICK);
      Files.writeString(
          pipeline,
          Files.readString(pipeline)
              .replaceFirst(
                  "ingestion_definition:.*",
                  "ingestion_definition:\n  objects:\n" + example("yaml").indent(4)));
      Result.of("run", pipeline).exits(0);
      String last =
          TestShop.csv(pipeline, "SELECT max(_synced_at) FROM dbo.orders").lines().toList().get(1);
      shop.change(
          "UPDATE dbo.orders SET note = N'uno' WHERE id = 1; DELETE dbo.orders WHERE id = 2");
      Result.of("run", pipeline).exits(0);

      String taken =
          TestShop.csv(pipeline, example("sql").replace(":last", "TIMESTAMPTZ '" + last + "'"));

      assertThat(taken.lines().map(line -> line.substring(0, line.lastIndexOf(','))))
          .containsExactly("id,note,_deleted", "1,uno,false", "2,two,true");
    }
  }

  private static String example(String language) throws IOException {
    Matcher block =
        Pattern.compile("(?s)```" + language + "\n(.*?)```")
            .matcher(
                Files.readString(
                    Path.of(System.getProperty("tailrace.root"), "docs/incremental-models.md")));
    assertThat(block.find()).isTrue();
    return block.group(1);
  }
}
