package io.tailrace.pipeline.update;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.model.ScdType;
import io.tailrace.pipeline.testing.RigTest;
import io.tailrace.pipeline.verify.VerifyResult;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RenamedColumnsTest extends RigTest {

  @ParameterizedTest
  @ValueSource(strings = {"", "table_properties: {delta.columnMapping.mode: name}"})
  void everyModeFollowsColumnsThatAreRenamedWhileCdcIsOff(String configuration) {
    source.table(
        "jar", "id int PRIMARY KEY, price int, offer int", "INSERT jar VALUES (1, 100, 90)");
    rig.everyMode("jar", configuration).run();
    source.disable("jar", "dbo_jar");
    source.sql(
        "EXEC sp_rename 'jar.price', 'list_price', 'COLUMN'",
        "EXEC sp_rename 'jar.offer', 'price', 'COLUMN'",
        "EXEC sp_rename 'jar.id', 'code', 'COLUMN'");
    source.enable("jar", "");

    rig.refresh("dbo.jar");
    source.apart("INSERT jar VALUES (2, 200, 150)");
    rig.run();

    for (ScdType mode : ScdType.values()) {
      assertThat(lake.rows(mode + "/jar", "code", "list_price", "price"))
          .as("%s", mode)
          .containsOnly("1,100,90", "2,200,150");
    }
    assertThat(lake.rows("SCD_TYPE_2/jar")).hasSize(2);
    assertThat(rig.verify(false))
        .extracting(VerifyResult::state)
        .containsOnly(VerifyResult.State.SAME);
  }
}
