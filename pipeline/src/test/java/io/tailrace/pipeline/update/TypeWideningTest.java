package io.tailrace.pipeline.update;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.model.ScdType;
import io.tailrace.core.spi.DataFile;
import io.tailrace.pipeline.testing.Feed;
import io.tailrace.pipeline.testing.RigTest;
import io.tailrace.pipeline.verify.VerifyResult;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypeWideningTest extends RigTest {
  private static final String WIDENING = "table_properties: {delta.enableTypeWidening: 'true'}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "smallint | int | 7 | 70000 | 7 | true",
        "int | bigint | -7 | 5000000000 | -7 | true",
        "real | float | 1.5 | 0.1 | 1.5 | true",
        "decimal(5,2) | decimal(25,4) | -1.25 | 123456789.1234 | -1.2500 | true",
        "int | decimal(12,2) | 7 | 0.25 | 7.00 | true",
        "date | datetime2(3) | '2026-01-02' | '2026-01-02 03:04' | 2026-01-02T00:00 | true",
        "bigint | decimal(19,0) | 7 | 8 | 7 | false"
      })
  void filesStayWhereDeltaAllowsIt(
      String from, String to, String old, String wide, String read, boolean stay) {
    source.table(
        "t", "id int PRIMARY KEY, v " + from, "INSERT t VALUES (1, %s), (2, NULL)".formatted(old));
    rig.everyMode("t", WIDENING).run();
    List<List<DataFile>> before = files();
    source.sql("ALTER TABLE t ALTER COLUMN v " + to);

    rig.run();

    assertThat(files().equals(before)).isEqualTo(stay);
    Feed log = new Feed(lake, "SCD_TYPE_1/t");
    assertThat(log.actions(1).toString().contains("delta.typeChanges")).isEqualTo(stay);
    source.sql("UPDATE t SET v = %s WHERE id = 2".formatted(wide));
    rig.run();
    for (ScdType mode : ScdType.values()) {
      assertThat(lake.rows(mode + "/t", "id", "v")).contains("1," + read);
    }
    assertThat(rig.verify(false)).allMatch(VerifyResult::isRight);
  }

  @Test
  void changesFindTheirRowsInNarrowFilesOfATableWithNoKey() {
    source.table("t", "v int", "INSERT t VALUES (1), (2)");
    rig.configure(WIDENING + ", allow_table_lock: true").run();
    source.sql("ALTER TABLE t ALTER COLUMN v decimal(22,0)");
    rig.run();
    source.sql("DELETE t WHERE v = 1");

    rig.run();

    assertThat(lake.rows("dbo/t")).containsExactly("2");
  }

  private List<List<DataFile>> files() {
    return Stream.of(ScdType.values()).map(mode -> lake.table(mode + "/t").files()).toList();
  }
}
