package io.tailrace.pipeline.update;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.pipeline.check.Finding;
import io.tailrace.pipeline.testing.RigTest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Columns that a setting or a DBA keeps out of the lake. */
class ColumnsThatStayOutTest extends RigTest {

  @BeforeEach
  void people() {
    source.sql(
        "CREATE TABLE t (id int PRIMARY KEY, v int, ssn int); INSERT t VALUES (1, 0, 111), (2, 0, 222)");
  }

  @Test
  void anExclusionThatAnotherItemUndoesIsWarnedOf() {
    source.enable("t", "");
    rig.objects(
        "{schema: {source_schema: dbo, destination_schema: raw}}",
        "{table: {source_schema: dbo, source_table: t, table_configuration: {exclude_columns: [ssn]}}}");
    source.capture();

    assertThat(rig.check(Finding.Level.WARNING)).anyMatch(one -> one.startsWith("COLUMN_EXPOSED"));
    rig.run();
    assertThat(rig.warnings("COLUMN_EXPOSED")).singleElement().asString().contains("ssn", "raw.t");
  }

  @Test
  void aManagedInstanceAddsOnlyTheColumnsThatCameAfterTheDbas() {
    source.enable("t", "@captured_column_list = 'id, v'");
    rig.configure("manage_capture_instances: true").run();
    source.apart("ALTER TABLE t ADD CONSTRAINT positive CHECK (ssn > 0)", "UPDATE t SET v = 1");
    rig.run();
    assertThat(source.rows("SELECT capture_instance FROM cdc.change_tables"))
        .containsExactly("dbo_t");
    assertThat(rig.warnings("COLUMN_NOT_CAPTURED")).singleElement().asString().contains("ssn");

    source.apart("ALTER TABLE t ADD w int", "UPDATE t SET w = 7");
    rig.run();
    source.apart("UPDATE t SET w = 8");
    rig.run();

    assertThat(lake.rows("dbo/t")).containsExactlyInAnyOrder("1,1,8", "2,1,8");
    assertThat(source.rows("SELECT column_name FROM cdc.captured_columns")).doesNotContain("ssn");
  }

  @Test
  void openVersionsLoseAnExcludedColumnAtARefreshAndAWarningSaysWhatIsLeft() {
    source.enable("t", "");
    rig.configure("scd_type: SCD_TYPE_2").run();
    source.apart("UPDATE t SET v = 1 WHERE id = 1");
    rig.run();

    rig.configure("scd_type: SCD_TYPE_2, exclude_columns: [ssn]").refresh("dbo.t");

    assertThat(lake.rows("dbo/t", "id", "v", "ssn"))
        .containsExactlyInAnyOrder("1,0,111", "1,1,null", "2,0,null");
    assertThat(rig.warnings("COLUMN_STILL_STORED"))
        .singleElement()
        .asString()
        .contains("ssn", "closed ones keep");
  }

  @Test
  void theWarningEndsWhenARefreshHasRemovedTheColumn() {
    source.enable("t", "");
    rig.run();
    rig.configure("exclude_columns: [ssn]").run();
    assertThat(rig.warnings("COLUMN_STILL_STORED")).hasSize(1);

    rig.refresh("dbo.t");
    rig.run();

    assertThat(rig.warnings("COLUMN_STILL_STORED")).isEmpty();
    assertThat(lake.rows("dbo/t")).containsExactlyInAnyOrder("1,0", "2,0");
  }
}
