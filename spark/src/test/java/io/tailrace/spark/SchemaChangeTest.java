package io.tailrace.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.simulator.Fault;
import java.util.Map;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SchemaChangeTest extends SparkFixture {
  private static final String CHANGED = "mssql_cdc.client.SchemaChangedError:";
  private static final String READ = "c.[__$operation]";

  @BeforeEach
  void table() {
    source.table("t", "id int PRIMARY KEY, n int");
    commit("INSERT t VALUES (1, 1)");
  }

  @Test
  void aWiderTypeStopsTheQueryBeforeItReadsAndARestartTakesItUp() throws Exception {
    StreamingQuery query = start();
    catchUp(query);
    long reads = requests(READ);

    commit(
        "INSERT t VALUES (2, 2)",
        "ALTER TABLE t ALTER COLUMN n bigint",
        "INSERT t VALUES (3, 5000000000)");

    assertThatThrownBy(query::awaitTermination)
        .hasMessageContainingAll(CHANGED, "n of dbo.t is now bigint");
    assertThat(requests(READ)).isEqualTo(reads);
    drain();
    assertThat(read("id", "n")).containsExactly("2,2", "3,5000000000");
  }

  @Test
  void changesThatTheQueryCanHoldAreLoggedAndPassed() throws Exception {
    StreamingQuery query = start();
    catchUp(query);

    commit(
        "ALTER TABLE t ALTER COLUMN n smallint",
        "ALTER TABLE t ADD extra int",
        "INSERT t VALUES (2, 2, 2)");
    catchUp(query);
    commit("ALTER TABLE t DROP COLUMN n", "INSERT t VALUES (3, 3)");
    catchUp(query);

    assertThat(read("id", "n")).containsExactly("1,1", "2,2", "3,null");
    assertThat(logs.text().lines().filter(line -> line.contains("schema_change"))).hasSize(3);
  }

  @Test
  void aTypeThatChangesBetweenPlanningAndReadingIsCheckedToo() throws Exception {
    options.put("columns", "n DECIMAL(12,1)");
    rig.once(
        READ,
        () -> {
          commit("ALTER TABLE t ALTER COLUMN n decimal(11,1)");
          return Fault.none();
        });
    drain();
    assertThat(read("n")).containsExactly("1.0");

    commit("INSERT t VALUES (2, 2)");
    rig.once(
        READ,
        () -> {
          commit("ALTER TABLE t ALTER COLUMN n decimal(13,3)");
          return Fault.none();
        });
    assertThatThrownBy(this::drain).hasMessageContaining(CHANGED);
  }

  @Test
  void thePolicyFailStopsAtAnyDdlUntilARunClassifies() throws Exception {
    commit("ALTER TABLE t ADD extra int", "INSERT t VALUES (2, 2, 2)");
    options.put("schemaChangePolicy", "FAIL");

    assertThatThrownBy(this::drain).hasMessageContainingAll(CHANGED, "ADD extra");
    assertThatThrownBy(this::drain).hasMessageContaining(CHANGED);
    options.remove("schemaChangePolicy");
    drain();

    assertThat(read("id")).containsExactly("1", "2");
  }

  @Test
  void aSecondInstanceTakesOverWithEachChangeOnce() throws Exception {
    StreamingQuery query = start();
    catchUp(query);
    source.sql("ALTER TABLE t ADD extra int", "INSERT t VALUES (2, 2, 2)");
    source.enable("t", "@capture_instance = N'second'");
    commit("INSERT t VALUES (3, 3, 3)");
    assertThatThrownBy(query::awaitTermination).hasMessageContainingAll(CHANGED, "lacks: extra");
    assertThat(read("id")).containsExactly("1");

    query = start();
    catchUp(query);
    source.disable("t", "dbo_t");
    commit("INSERT t VALUES (4, 4, 4)");
    catchUp(query);
    query.stop();
    assertThat(read("_capture_instance", "id", "extra"))
        .containsExactly("dbo_t,2,null", "second,3,3", "second,4,4");
    assertThat(logs.text()).containsOnlyOnce("capture_instance_switched");

    commit("INSERT t VALUES (5, 5, 5)");
    drain();
    assertThat(read("_capture_instance", "id"))
        .as("the default name outlives its instance")
        .containsExactly("second,5");
  }

  @Test
  void withColumnsASecondInstanceOnlyWarns() throws Exception {
    options.putAll(Map.of("columns", "ID BIGINT", "maxRowsPerBatch", "2"));
    StreamingQuery query = start();
    catchUp(query);

    source.sql("INSERT t VALUES (2, 2)");
    source.enable("t", "@capture_instance = N'second'");
    commit("INSERT t VALUES (3, 3)", "INSERT t VALUES (4, 4)", "INSERT t VALUES (5, 5)");
    catchUp(query);

    assertThat(read("_capture_instance", "ID"))
        .containsExactly("dbo_t,1", "dbo_t,2", "second,3", "second,4", "second,5");
    assertThat(batchSizes()).allMatch(size -> size <= 2);
    assertThat(logs.text()).contains("The option columns leaves them out");
  }
}
