package io.tailrace.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.log.Lsn;
import io.tailrace.simulator.Fault;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DataLossTest extends SparkFixture {
  private static final String LOST = "mssql_cdc.client.DataLossError:";

  @BeforeEach
  void readOneRow() throws Exception {
    source.table("t", "id int PRIMARY KEY");
    commit("INSERT t VALUES (1)");
    drain();
  }

  @Test
  void purgedChangesFailTheQueryUnlessItMayGoOn() throws Exception {
    source.cleanUp("dbo_t", twoCommitsApart());

    assertThatThrownBy(this::drain).hasMessageContainingAll(LOST, "failOnDataLoss");
    assertThat(batches).isEmpty();
    options.put("failOnDataLoss", "false");
    drain();

    assertThat(read("id")).containsExactly("3");
    assertThat(logs.text()).contains("data_skipped (certain=true)");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPurgeAfterPlanningIsFoundByTheTask(boolean fail) throws Exception {
    Lsn last = twoCommitsApart();
    options.put("failOnDataLoss", Boolean.toString(fail));
    rig.once(
        "c.[__$operation]",
        () -> {
          source.cleanUp("dbo_t", last);
          return Fault.none();
        });

    if (fail) {
      assertThatThrownBy(this::drain).hasMessageContaining(LOST);
    } else {
      drain();
      assertThat(read("id")).containsExactly("3");
      assertThat(logs.text()).contains("data_skipped (certain=false)");
    }
  }

  @Test
  void anOlderInstanceThatIsDisabledTooEarlyIsALoss() {
    commit("INSERT t VALUES (2)");
    source.enable("t", "@capture_instance = N'second'");
    source.disable("t", "dbo_t");
    commit("INSERT t VALUES (3)");

    assertThatThrownBy(this::drain).hasMessageContainingAll(LOST, "an older instance was disabled");
  }

  @Test
  void aRestoredDatabaseThatReusesLsnsIsALoss() throws Exception {
    source.sql("BACKUP DATABASE %s TO DISK = 'before.bak'".formatted(source.database));
    commit("INSERT t VALUES (2)");
    drain();
    source.sql(
        "USE master",
        "ALTER DATABASE %s SET SINGLE_USER WITH ROLLBACK IMMEDIATE".formatted(source.database),
        "RESTORE DATABASE %s FROM DISK = 'before.bak' WITH REPLACE, KEEP_CDC"
            .formatted(source.database),
        "ALTER DATABASE %s SET MULTI_USER".formatted(source.database),
        "USE " + source.database);
    commit("INSERT t VALUES (12)", "INSERT t VALUES (13)", "INSERT t VALUES (14)");

    assertThatThrownBy(this::drain).hasMessageContainingAll(LOST, "restored");
  }

  private Lsn twoCommitsApart() {
    source.apart("INSERT t VALUES (2)", "INSERT t VALUES (3)");
    source.capture();
    return source.head();
  }
}
