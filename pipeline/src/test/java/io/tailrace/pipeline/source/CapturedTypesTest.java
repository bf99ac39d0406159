package io.tailrace.pipeline.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.pipeline.check.Finding;
import io.tailrace.pipeline.testing.RigTest;
import io.tailrace.simulator.endpoint.Variation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Columns whose type in the change table differs from the source's for good. */
class CapturedTypesTest extends RigTest {

  @Test
  void textInRowIsNoDifference() {
    source.table(
        "t",
        "id int PRIMARY KEY, note ntext",
        "EXEC sp_tableoption 'dbo.t', 'text in row', '3000'",
        "INSERT t VALUES (1, 'a')");
    rig.run();
    source.sql("INSERT t VALUES (2, 'b')");
    rig.run();

    rig.assertSame("t");
  }

  @ParameterizedTest
  @ValueSource(strings = {"tinyint", "smallint", "numeric(18, 0)"})
  void anIdentityMayBeCapturedAsAWiderInteger(String type) throws Exception {
    reopen("", server -> server.vary(Variation.IDENTITY_AS_INT_OR_BIGINT));
    source.table(
        "t", "id %s IDENTITY PRIMARY KEY, v int".formatted(type), "INSERT t VALUES (1), (2), (3)");
    rig.tiny(1).run();
    source.sql("INSERT t VALUES (4)", "UPDATE t SET v = 9 WHERE id = 1");
    rig.run();

    assertThat(lake.rows("dbo/t")).containsExactlyInAnyOrder("1,9", "2,2", "3,3", "4,4");
  }

  @Test
  void anyOtherDifferenceIsNamedOnceCaptureHasPassedTheLastDdl() {
    source.simulator();
    source.table("t", "id int PRIMARY KEY, v varchar(10)");
    source.apart("ALTER TABLE cdc.dbo_t_CT ALTER COLUMN v varchar(5)", "INSERT t VALUES (1, 'a')");

    assertThat(rig.stop("dbo.t")).hasMessageContainingAll("varchar(10)", "varchar(5)");
    assertThat(rig.check(Finding.Level.PROBLEM))
        .singleElement()
        .asString()
        .startsWith("COLUMN_UNSUPPORTED");

    rig.configure("exclude_columns: [v]").run();
    assertThat(lake.rows("dbo/t")).containsExactly("1");
  }
}
