package io.tailrace.pipeline.methods;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.ErrorCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a filter means for CDC's old and new images. */
class RowFilterTest extends MethodTest {

  @Test
  void aLogShowsARowThatLeavesAsADeleteWithItsLargeValues() {
    source.table(
        "t",
        "id int PRIMARY KEY, v int, body varchar(max)",
        "INSERT t VALUES (1, 1, 'kept'), (2, 0, 'comes'), (3, 1, 'stays')");
    one("scd_type: APPEND_ONLY, row_filter: 'v > 0'").tiny(2).run();
    source.apart(
        "UPDATE t SET v = CASE id WHEN 1 THEN 0 ELSE 2 END",
        "UPDATE t SET body = 'secret' WHERE id = 1");

    rig.run();

    assertThat(lake.rows("dbo/t", "_operation", "id", "v", "body"))
        .containsExactlyInAnyOrder(
            "0,1,1,kept", "0,3,1,stays", "1,1,1,kept", "2,2,2,comes", "3,3,1,stays", "4,3,2,stays");
  }

  @Test
  void aTableWithNoKeyIsFilteredInItsFencedScan() {
    source.sql("ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON");
    source.table(
        "t",
        "day datetime, name nvarchar(20)",
        "INSERT t VALUES ('20260102', N'Åsa'), ('20260201', N'Åke'), ('20260102', N'Bo')");
    one("row_filter: \"day BETWEEN '2026-01-01' AND '2026-01-03' AND name LIKE N'Å%'\"").run();
    source.apart("UPDATE t SET day = CASE name WHEN N'Åsa' THEN '20260301' ELSE '20260103' END");

    rig.run();

    assertThat(lake.rows("dbo/t", "name")).containsExactly("Åke");
  }

  @Test
  void afterDdlItsRowsAreNotHeldAgainstTheNumberThatTheSourceHas() {
    source.table("t", "id int PRIMARY KEY, v int", "INSERT t VALUES (1, 1), (2, 0), (3, 0)");
    one("row_filter: 'v > 0'").run();
    source.apart("ALTER TABLE t ADD w int", "INSERT t (id, v) VALUES (4, 1)");
    rig.run();
    source.apart("INSERT t (id, v) VALUES (5, 1)");

    rig.run();

    assertThat(lake.rows("dbo/t", "id")).containsExactlyInAnyOrder("1", "4", "5");
  }

  @Test
  void textStaysText() {
    source.table(
        "t",
        "id int PRIMARY KEY, name varchar(60)",
        "INSERT t VALUES (1, 'x''; DROP TABLE t; --'), (2, 'x')");

    one("row_filter: \"name IN ('x''; DROP TABLE t; --', '?')\"").run();

    assertThat(lake.rows("dbo/t", "id")).containsExactly("1");
  }

  @ParameterizedTest
  @CsvSource({"body, COLUMN_UNSUPPORTED", "nothing, COLUMN_NOT_FOUND"})
  void aColumnThatOldRowsLackIsRefused(String column, ErrorCode code) {
    source.table("t", "id int PRIMARY KEY, body varchar(max)");
    one("row_filter: '%s IS NULL'".formatted(column));

    assertThat(rig.stop("dbo.t").code()).isEqualTo(code);
  }
}
