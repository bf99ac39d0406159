package io.tailrace.pipeline.methods;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.pipeline.verify.VerifyResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ComputedColumnsTest extends MethodTest {
  private static final String LINES =
      "id int PRIMARY KEY, price money NOT NULL, qty smallint NOT NULL, discount money NOT NULL, total AS ISNULL(price * (1.0 - discount) * qty, 0.0)";

  @Test
  void historyHasTheValueOfItsTime() {
    source.table("t", LINES, "INSERT t VALUES (1, 10, 2, 0)");
    one("scd_type: SCD_TYPE_2, computed_columns: true").run();
    source.apart("UPDATE t SET qty = 3", "UPDATE t SET discount = 0.5");

    rig.run();

    assertThat(history("total")).containsExactlyInAnyOrder("20.000000", "30.000000", "15.000000*");
    assertThat(rig.verify(false).get(0).state()).isEqualTo(VerifyResult.State.SAME);
  }

  @Test
  void turningItOnFillsTheColumnInAndAFilterMayUseIt() {
    source.table("t", LINES, "INSERT t VALUES (1, 10, 2, 0), (2, 1, 1, 0)");
    one("").run();
    one("computed_columns: true").run();
    assertRows("id,total");

    one("computed_columns: true, row_filter: 'total > 5', exclude_columns: [price]")
        .refresh("dbo.t");
    source.apart("UPDATE t SET price = 11 - price");
    rig.run();

    assertThat(lake.rows("dbo/t", "id", "total")).containsExactly("2,10.000000");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPersistedComputedPrimaryKeyIdentifiesRows(boolean tracked) {
    String columns = "n int NOT NULL, v int, id AS n + 1 PERSISTED PRIMARY KEY";
    if (tracked) {
      source.trackedTable("t", columns, "INSERT t (n) VALUES (1), (2)");
    } else {
      source.table("t", columns, "INSERT t (n) VALUES (1), (2)");
    }
    one("computed_columns: true").run();
    source.apart("UPDATE t SET v = 1", "DELETE t WHERE n = 1", "UPDATE t SET n = 5");

    rig.run();

    assertRows("id,n,v");
  }

  @Test
  void oneThatCannotBeHadExactlyIsLeftOutWithItsReason() {
    source.table(
        "t",
        "id int PRIMARY KEY, body varchar(max), seen AS GETDATE(), size AS LEN(body), label AS '[body]' + CONVERT(varchar(9), id)");

    one("computed_columns: true").run();

    assertThat(lake.schema("dbo/t")).containsExactly("id integer", "body string", "label string");
    assertThat(rig.warnings("COLUMN_COMPUTED"))
        .satisfiesExactly(
            seen -> assertThat(seen).contains("not deterministic"),
            size -> assertThat(size).contains("do not always carry body"));
  }
}
