package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the Polars example of the manual, as it is written, on the demo's lake. */
@Tag("interop")
class PolarsInteropTest {
  @TempDir Path folder;

  @Test
  void theManualsExampleReadsTheDemosTables() throws Exception {
    Result.of("demo", "--dir", folder).exits(0);
    Matcher example =
        Pattern.compile("(?s)## Polars.*?```python\n(.*?)```")
            .matcher(
                Files.readString(Path.of(System.getProperty("tailrace.root"), "docs/readers.md")));
    assertThat(example.find()).isTrue();
    String python = System.getenv().getOrDefault("TAILRACE_TEST_PYTHON", "python3");
    String script = example.group(1) + "print(by_status.write_csv() + cities.write_csv(), end='')";

    try (Program polars =
        new Program(folder, new ProcessBuilder(python, "-c", script).directory(folder.toFile()))) {
      Path pipeline = folder.resolve("pipeline.yaml");
      assertThat(polars.result().exits(0).out())
          .isEqualTo(
              TestShop.csv(
                      pipeline,
                      "SELECT status, count(*) AS len FROM dbo.orders GROUP BY 1 ORDER BY 1")
                  + "city\nPorto\nLisbon\n");
    }
  }
}
