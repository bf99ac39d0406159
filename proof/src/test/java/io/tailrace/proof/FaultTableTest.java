package io.tailrace.proof;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the table of faults in docs/guarantees.md true to the tests. */
class FaultTableTest {
  private static final Path ROOT = Path.of("..");
  private static final int FAULTS = 37;

  @Test
  void everyFaultNamesTestsThatCoverIt() throws IOException {
    String page = Files.readString(ROOT.resolve("docs/guarantees.md"));
    Map<String, String> sources = new HashMap<>();
    for (String module : List.of("delta", "pipeline", "cli")) {
      try (Stream<Path> files = Files.walk(ROOT.resolve(module + "/src/test/java"))) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          sources.merge(file.getFileName().toString(), Files.readString(file), String::concat);
        }
      }
    }
    for (int fault = 1; fault <= FAULTS; fault++) {
      Matcher row = Pattern.compile("(?m)^\\| F" + fault + " \\|.*\\|(.*)\\|$").matcher(page);
      assertThat(row.find()).as("the row of F%s", fault).isTrue();
      Pattern method = Pattern.compile("void \\w*[fF]" + fault + "\\D");
      assertThat(
              Pattern.compile("\\w+Test")
                  .matcher(row.group(1))
                  .results()
                  .map(name -> name.group() + ".java"))
          .as("the tests of F%s", fault)
          .isNotEmpty()
          .allMatch(file -> method.matcher(sources.getOrDefault(file, "")).find());
    }
  }
}
