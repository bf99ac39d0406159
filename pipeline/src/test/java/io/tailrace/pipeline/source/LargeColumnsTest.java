package io.tailrace.pipeline.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.simulator.Fault;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class LargeColumnsTest extends ModesTest {
  @Test
  void beforeImagesDoNotLoseLargeValues() {
    String body = "x".repeat(30_000);
    source.table(
        "memo",
        "id int PRIMARY KEY, state int, body nvarchar(max), old text NOT NULL",
        "INSERT memo VALUES (1, 0, REPLICATE(CAST(N'x' AS nvarchar(max)), 30000), 'kept')");
    everyMode("memo");
    load();
    source.sql("UPDATE memo SET state = 1");
    rig.run();
    assertThat(lake.rows("SCD_TYPE_1/memo")).containsExactly("1,1," + body + ",kept");

    source.sql("DELETE memo");
    rig.run();

    assertEveryMode("memo", "id,state,body");
    assertThat(lake.rows("SCD_TYPE_2/memo", "state", "body", "old"))
        .containsExactlyInAnyOrder("0," + body + ",kept", "1," + body + ",kept");
    assertThat(lake.rows("APPEND_ONLY/memo", "_operation", "old"))
        .containsExactlyInAnyOrder("0,kept", "3,kept", "4,kept", "1,null");
  }

  @Test
  void theMaskTellsAnOmittedValueFromANullBeyondItsFirstByte() {
    source.table(
        "t",
        "id int PRIMARY KEY, early varchar(max), a int, b int, c int, d int, e int, f int, g int, late varchar(max)",
        "INSERT t (id, early, late) VALUES (1, 'same', NULL), (2, NULL, 'same')");
    everyMode("t");
    load();
    source.sql("UPDATE t SET late = 'new' WHERE id = 1", "UPDATE t SET early = 'new' WHERE id = 2");
    rig.run();

    assertEveryMode("t", "id,early,late", "1,same,new", "2,new,same");
  }

  /**
   * The pieces of a stream end in the middle of characters, since each repeat has an odd length.
   */
  @Test
  void valuesOfMegabytesArriveWholeThroughALostConnection() {
    source.simulator();
    source.sql("EXEC sp_configure 'max text repl size', -1; RECONFIGURE");
    String insert =
        """
        DECLARE @wide nvarchar(max) = REPLICATE(CAST(N'é🚂' AS nvarchar(max)), 400000);
        DECLARE @narrow varchar(max) = REPLICATE(CAST('aéz' AS varchar(max)), 100000);
        INSERT t VALUES (%d, 0, @wide, @narrow, CAST(@narrow AS varbinary(max)), @narrow, '<a>' + @narrow + '</a>')""";
    source.table(
        "t",
        "id int PRIMARY KEY, v int, wide nvarchar(max), narrow varchar(max), bytes varbinary(max), old ntext, doc xml",
        "INSERT t (id) VALUES (0)",
        insert.formatted(1));
    everyMode("t");
    load();
    source.sql(insert.formatted(2), "UPDATE t SET v = 1");
    AtomicBoolean cut = rig.once(CHANGE_READ, () -> Fault.disconnectAfterRows(3));
    rig.run();

    String narrow = "aéz".repeat(100_000);
    String values =
        String.join(
            ",",
            "é🚂".repeat(400_000),
            narrow,
            "61E97A".repeat(100_000),
            narrow,
            "<a>" + narrow + "</a>");
    assertThat(cut).isTrue();
    assertEveryMode("t", "id,v", "0,1", "1,1", "2,1");
    Map<String, Long> whole = new HashMap<>();
    for (String mode : MODES) {
      whole.put(
          mode,
          lake.rows(mode + "/t", "wide", "narrow", "bytes", "old", "doc").stream()
              .filter(values::equals)
              .count());
    }
    assertThat(whole).isEqualTo(Map.of("SCD_TYPE_1", 2L, "SCD_TYPE_2", 4L, "APPEND_ONLY", 6L));
  }
}
