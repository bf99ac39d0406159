package io.tailrace.pipeline.erase;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.schema.SourceType;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MatchListTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,name\n7,\"Berg, Åsa\"\n8,O'Neil\n",
        "\uFEFFid;name\r\n7;Berg, Åsa\r\n8;O'Neil",
        "id\tname\r7\tBerg, Åsa\r8\tO'Neil\r",
        "sep=;\nRequests of May;;\n;;\n\"id\";\"name\";\n\"7\";\"Berg, Åsa\";\n;;\n\"8\";\"O'Neil\";\n\n",
        ", id , [name]\n, 7 ,\"Berg, Åsa\"\n,8\u00A0, O'Neil \n"
      })
  void readsAListAsSpreadsheetsSaveIt(String text) throws IOException {
    for (var charset : List.of(StandardCharsets.UTF_8, StandardCharsets.UTF_16LE)) {
      MatchList list = read(text.getBytes(charset));

      assertThat(list.columns()).containsExactly("id", "name");
      assertThat(list.entries())
          .extracting(MatchList.Entry::values)
          .containsExactly(List.of("7", "Berg, Åsa"), List.of("8", "O'Neil"));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '>',
      value = {
        "secret/secret > has no header row",
        "id,nmae/7,secret > has no header row",
        "id,name > lists no row",
        "id,id/7,8 > names a column twice",
        "id,name/7,secret/8, > line 3 does not have exactly one value",
        "name/secret, other > line 2 does not have exactly one value",
        "name/\"secret/other/third > line 2 goes on over several lines"
      })
  void refusesWhatItWouldHaveToGuessAndShowsNoValue(String lines, String problem) {
    assertThatThrownBy(() -> read(lines.replace('/', '\n').getBytes(StandardCharsets.UTF_8)))
        .hasMessageContaining(problem)
        .hasMessageNotContaining("secret");
  }

  @Test
  void oneRepeatedColumnListsRowsAndSeveralColumnsNameOne() {
    assertThat(MatchList.ofArguments(List.of("id=1", "ID=2")).entries())
        .extracting(MatchList.Entry::values)
        .containsExactly(List.of("1"), List.of("2"));
    assertThat(MatchList.ofArguments(List.of("id=1", "name=a=b")).entries())
        .extracting(MatchList.Entry::values)
        .containsExactly(List.of("1", "a=b"));
    assertThatThrownBy(() -> MatchList.ofArguments(List.of("id=1", "id=2", "name=a")))
        .hasMessageContaining("--match-file");
    assertThatThrownBy(() -> MatchList.ofArguments(List.of("id=")))
        .hasMessageContaining("lacks its column or its value");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.23457E+11", "1,234", "1.000", "1.5", "99999999999999999999", "x"})
  void aWholeNumberThatASpreadsheetMayHaveChangedIsRefused(String text) {
    SourceColumn id =
        new SourceColumn(1, "id", new SourceType("bigint", 8, 19, 0), null, false, false);

    assertThatThrownBy(
            () -> MatchColumn.of(id, MatchList.ofArguments(List.of("id=1", "id=" + text)), 0))
        .hasMessageStartingWith("The value of id in --match number 2 is no bigint")
        .hasNoCause();
  }

  private MatchList read(byte[] content) throws IOException {
    return MatchList.ofFile(
        Files.write(folder.resolve("list.csv"), content), Set.of("id", "name")::contains);
  }
}
