package io.tailrace.pipeline.update;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.model.ScdType;
import io.tailrace.pipeline.testing.Rig;
import org.junit.jupiter.api.Test;

/** Keys that the server does not hold unique, and keys that change. */
class UniquenessTest extends ModesTest {
  @Test
  void aDuplicateWhileAnIndexIsDroppedStopsTheTable() {
    source.table(
        "t", "k int NOT NULL, v int", "CREATE UNIQUE INDEX u ON t (k)", "INSERT t VALUES (7, 1)");
    rig.run();
    source.apart(
        "DROP INDEX u ON t",
        "INSERT t VALUES (7, 2)",
        "DELETE t WHERE v = 2",
        "CREATE UNIQUE INDEX u ON t (k)");
    assertThat(rig.stop("dbo.t").code()).isEqualTo(ErrorCode.KEY_NOT_UNIQUE);
    rig.refresh("dbo.t");
    rig.assertSame("t");
  }

  @Test
  void aDuplicateInsideOneTransactionLeavesTheRightRow() {
    source.table(
        "t", "k int NOT NULL, v int", "CREATE UNIQUE INDEX u ON t (k)", "INSERT t VALUES (7, 1)");
    rig.run();
    source.apart(
        "DROP INDEX u ON t",
        "BEGIN TRAN; INSERT t VALUES (7, 2); DELETE t WHERE v = 2; COMMIT",
        "CREATE UNIQUE INDEX u ON t (k)");
    rig.run();
    rig.assertSame("t");
  }

  @Test
  void aFullRefreshTakesANewKey() {
    rig.configure("primary_keys: [k]");
    source.table("t", "k int NOT NULL, v int NOT NULL", "INSERT t VALUES (1, 1)");
    rig.run();
    source.apart("INSERT t VALUES (1, 2)");
    assertThat(rig.stop("dbo.t")).hasMessageContaining("Name a unique key in primary_keys");
    rig.configure("primary_keys: [k, v]");
    assertThat(rig.stop("dbo.t").code()).isEqualTo(ErrorCode.CONFIGURATION_CHANGED);
    rig.refresh("dbo.t");
    rig.assertSame("t");
  }

  @Test
  void historyRefusesAKeyOfAnotherType() {
    useMode(ScdType.SCD_TYPE_2);
    source.table("t", "id int PRIMARY KEY", "INSERT t VALUES (1), (2)");
    rig.run();
    source.sql("DROP TABLE t");
    source.table("t", "id varchar(9) PRIMARY KEY", "INSERT t VALUES ('1'), ('2')");
    source.capture();
    UpdateReport report = rig.update(Rig.refreshOf("dbo.t"), new Cancellation());
    assertThat(Rig.table(report, "dbo.t").error().orElseThrow())
        .hasMessageContaining("new destination_table");
    assertThat(history("t", "id")).containsExactly("1*", "2*");
  }

  @Test
  void aRowThatCameAndWentInOneTransactionOfTheOverlapIsNoVersion() {
    useMode(ScdType.SCD_TYPE_2);
    source.table("t", "id int PRIMARY KEY, v int");
    source.capture();
    source.apart(
        "BEGIN TRAN; INSERT t VALUES (1, 666); DELETE t; COMMIT", "INSERT t VALUES (1, 1)");
    Rig.converged(rig.update());
    rig.run();
    assertThat(history("t", "id", "v")).containsExactly("1,1*");
  }
}
