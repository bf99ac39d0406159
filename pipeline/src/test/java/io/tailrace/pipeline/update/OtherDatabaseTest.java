package io.tailrace.pipeline.update;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.model.ScdType;
import io.tailrace.engine.table.TableReport;
import io.tailrace.pipeline.testing.Rig;
import io.tailrace.pipeline.testing.RigTest;
import java.nio.file.Files;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A pipeline that comes to read another database, or another replica of its own. */
class OtherDatabaseTest extends RigTest {

  private static final String REFRESHES = "auto_full_refresh_policy: {enabled: true}";

  @BeforeEach
  void live() {
    source.table("t", "id int PRIMARY KEY, v varchar(9)", "INSERT t VALUES (1, 'live')");
  }

  @Test
  void onlyAnExplicitRefreshTakesTheRowsOfAnotherDatabase() throws Exception {
    rig.everyMode("t", REFRESHES).run();
    try (Rig trial = new Rig(Files.createDirectory(folder.resolve("trial")))) {
      trial.source.table("t", "id int PRIMARY KEY, v varchar(9)", "INSERT t VALUES (1, 'trial')");
      trial.source.sql("INSERT t VALUES (2, 'trial')");
      trial.source.capture();
      rig.set("connection", "{url: '%s'}".formatted(trial.source.url()));

      assertThat(rig.update().tables())
          .hasSize(3)
          .allSatisfy(
              table ->
                  assertThat(table.error().orElseThrow())
                      .hasMessageContainingAll(
                          source.database, trial.source.database, "Correct connection.url"));
      for (ScdType mode : ScdType.values()) {
        assertThat(lake.rows(mode + "/t", "v")).containsExactly("live");
      }

      rig.refresh("dbo.t");
      assertThat(lake.rows("SCD_TYPE_1/t", "v")).containsExactly("trial", "trial");
    }
  }

  @Test
  void anotherAddressOfTheSameDatabaseGoesOn() {
    source.simulator();
    rig.run();
    source.sql("INSERT t VALUES (2, 'live')");

    rig.set("connection", "{url: '%s'}".formatted(source.url().replace("127.0.0.1", "localhost")))
        .run();

    assertThat(rig.messages("flow_definition")).isEmpty();
    rig.assertSame("t");
  }

  @Test
  void aSettlingTableOutlastsAPlannedFailover() throws Exception {
    source.simulator().runScript("CREATE AVAILABILITY GROUP ag FOR DATABASE " + source.database);
    assertThat(Rig.table(rig.run(), "dbo.t").state()).isEqualTo(TableReport.State.SETTLING);

    source.simulator().runScript("ALTER AVAILABILITY GROUP ag FAILOVER");
    source
        .simulator()
        .runScript(
            "USE %s; INSERT t VALUES (2, 'new'); EXEC sys.sp_cdc_scan".formatted(source.database));

    Rig.converged(rig.update());
    assertThat(lake.rows("dbo/t")).containsExactlyInAnyOrder("1,live", "2,new");
  }

  @Test
  void aRenamedPipelineIsToldItsOldName() {
    rig.run();

    assertThat(rig.set("name", "renamed").stop("dbo.t").nextStep())
        .contains("set its name back to test");
  }
}
