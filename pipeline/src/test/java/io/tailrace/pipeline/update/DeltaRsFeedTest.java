package io.tailrace.pipeline.update;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.pipeline.testing.EventfulLife;
import io.tailrace.pipeline.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** delta-rs as a reader of the change data feed, also by the manual's example as it is written. */
@Tag("interop")
class DeltaRsFeedTest {
  @TempDir Path folder;

  @Test
  void itReplaysTheFeedThroughChangesCompactionARefreshAndARepair() throws Exception {
    try (Rig rig = new Rig(folder)) {
      new EventfulLife(rig).live(() -> {});
      StringBuilder expected = new StringBuilder();
      for (String table : EventfulLife.FOLDERS) {
        for (long version = 0; version <= rig.lake.table(table).version(); version++) {
          expected
              .append(
                  String.join(
                      " ", rig.lake.rowsAt(table, version, "id", "v").stream().sorted().toList()))
              .append('\n');
        }
      }
      expected
          .append(
              String.join(" ", rig.source.rows("SELECT id, v FROM t").stream().sorted().toList()))
          .append('\n');
      String script =
          example()
              + """
          import sys
          text = lambda row: f"{row['id']},{row['v']}"
          for folder in sys.argv[1:]:
              table = DeltaTable("lake/" + folder)
              feed = pyarrow.table(table.load_cdf(starting_version=0).read_all()).to_pylist()
              rows = []
              for version in range(table.version() + 1):
                  for change in (c for c in feed if c["_commit_version"] == version):
                      new = change["_change_type"] in ("insert", "update_postimage")
                      (rows.append if new else rows.remove)(text(change))
                  print(*sorted(rows))
          rows = {}
          catch_up("lake/dbo/copied", rows, -1)
          print(*sorted(map(text, rows.values())))
          """;
      List<String> command =
          new ArrayList<>(
              List.of(
                  System.getenv().getOrDefault("TAILRACE_TEST_PYTHON", "python3"), "-c", script));
      command.addAll(EventfulLife.FOLDERS);

      Path printed = folder.resolve("printed.txt");
      Process python =
          new ProcessBuilder(command)
              .directory(folder.toFile())
              .redirectErrorStream(true)
              .redirectOutput(printed.toFile())
              .start();
      try {
        assertThat(python.waitFor(2, TimeUnit.MINUTES)).isTrue();
      } finally {
        python.destroyForcibly();
      }
      assertThat(Files.readString(printed)).isEqualTo(expected.toString());
    }
  }

  private static String example() throws IOException {
    Matcher block =
        Pattern.compile("(?s)```python\n(.*?)```")
            .matcher(
                Files.readString(
                    Path.of(System.getProperty("tailrace.root"), "docs/incremental-models.md")));
    assertThat(block.find()).isTrue();
    return block.group(1);
  }
}
