package io.tailrace.pipeline.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.pipeline.check.Finding;
import io.tailrace.pipeline.testing.RigTest;
import io.tailrace.pipeline.verify.VerifyResult;
import io.tailrace.simulator.Fault;
import io.tailrace.simulator.endpoint.Variation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Row-level security and masks, which give a login less than the table has and no error. */
class HiddenValuesTest extends RigTest {

  private static final String MASK =
      "ALTER TABLE t ALTER COLUMN iban ADD MASKED WITH (FUNCTION = 'default()')";

  private void customers(String... beforeEnabling) {
    source.sql(
        "CREATE TABLE t (id int PRIMARY KEY, region int, iban varchar(20))",
        "INSERT t VALUES (1, 1, 'a'), (2, 2, 'b'), (3, 2, 'c')");
    source.sql(beforeEnabling);
    source.enable("t", "");
    source.sql("UPDATE t SET region = region + 10 WHERE id = 3");
    source.capture();
    rig.withLeastGrants("t");
  }

  private void policy(String condition) {
    source.sql(
        "CREATE FUNCTION dbo.visible (@region int) RETURNS TABLE WITH SCHEMABINDING AS RETURN SELECT 1 AS ok WHERE USER_NAME() = 'dbo' OR "
            + condition,
        "CREATE SECURITY POLICY regions ADD FILTER PREDICATE dbo.visible(region) ON dbo.t");
  }

  @ParameterizedTest
  @CsvSource({"false, seems to hide", "true, policy regions hides"})
  void aSnapshotThatLacksRowsIsNeverCommitted(boolean seesPolicies, String cause) {
    customers();
    policy("@region = 1");
    source.sql(seesPolicies ? "GRANT VIEW DEFINITION TO reader" : "SELECT 1");

    assertThat(rig.check(Finding.Level.PROBLEM))
        .singleElement()
        .asString()
        .contains("1 of the 3 rows", cause);
    TailraceException error = rig.tiny(1).stop("dbo.t");

    assertThat(error.code()).isEqualTo(ErrorCode.PERMISSION_MISSING);
    assertThat(error).hasMessageContainingAll("1 of the 3 rows", cause, "for the user reader");
    assertThat(lake.has("dbo/t")).isFalse();
    source.sql("ALTER SECURITY POLICY regions WITH (STATE = OFF)");
    rig.run();
    rig.assertSame("t");
  }

  @Test
  void aPolicyThatLetsTheLoginReadAllNeedsNoGrantAndIsOnlyAWarning() {
    customers();
    policy("USER_NAME() = 'reader'");

    rig.run();
    rig.assertSame("t");

    source.sql("GRANT VIEW DEFINITION TO reader");
    rig.refresh("dbo.t");
    rig.assertSame("t");
    assertThat(rig.warnings("ROW_SECURITY")).singleElement().asString().contains("regions");
  }

  @Test
  void aLaterPolicyStopsNoChangeAndARepairDeletesNothing() {
    customers();
    rig.run();
    policy("@region = 1");
    source.sql("INSERT t VALUES (4, 2, 'd')");
    rig.run();

    VerifyResult verdict = rig.verify(true).get(0);

    assertThat(verdict.state()).isEqualTo(VerifyResult.State.UNVERIFIED);
    assertThat(verdict.error().orElseThrow()).hasMessageContaining("1 of the 4 rows");
    rig.assertSame("t");
  }

  @ParameterizedTest
  @ValueSource(ints = {2016, 2022})
  void aMaskedColumnStopsItsTableUntilEitherCure(int version) throws Exception {
    reopen("", server -> server.serverVersion(version));
    customers(MASK);

    assertThat(rig.check(Finding.Level.PROBLEM)).singleElement().asString().contains("hides iban");
    TailraceException error = rig.stop("dbo.t");
    assertThat(error.code()).isEqualTo(ErrorCode.PERMISSION_MISSING);
    assertThat(lake.has("dbo/t")).isFalse();

    rig.configure("exclude_columns: [iban]").run();
    assertThat(lake.rows("dbo/t")).containsExactlyInAnyOrder("1,1", "2,2", "3,12");

    source.sql(error.nextStep().replaceFirst(".*to run: ", ""));
    rig.configure("").run();
    rig.assertSame("t");
  }

  @Test
  void aGrantOnTheColumnsAloneIsEnough() {
    customers(MASK);
    source.sql(
        "GRANT UNMASK ON dbo.t (iban) TO reader; GRANT UNMASK ON cdc.dbo_t_CT (iban) TO reader");

    rig.run();

    rig.assertSame("t");
  }

  @Test
  void aGrantThatGoesDuringAnUpdateLetsNoPlaceholderIn() {
    customers(MASK);
    source.sql("GRANT UNMASK TO reader");
    rig.run();
    source.sql("INSERT t VALUES (4, 4, 'd')");
    rig.once(CHANGE_READ, () -> revoked());

    assertThat(rig.stop("dbo.t")).hasMessageContaining("hides iban");
    assertThat(lake.rows("dbo/t", "iban")).containsExactlyInAnyOrder("a", "b", "c");
  }

  @Test
  void aMaskThatComesDuringASnapshotLetsNoPlaceholderIn() {
    customers();
    rig.once(
        "FROM [dbo].[t] AS c WHERE",
        () -> {
          source.sql(MASK);
          return Fault.none();
        });

    assertThat(rig.stop("dbo.t")).hasMessageContaining("hides iban");
    assertThat(lake.has("dbo/t")).isFalse();
  }

  @Test
  void changesThatAreNotMaskedGoOnButVerifyDoesNotCompareWithPlaceholders() throws Exception {
    reopen("", server -> server.vary(Variation.CHANGE_TABLE_UNMASKED));
    customers();
    rig.run();
    source.sql(MASK, "INSERT t VALUES (4, 4, 'd')");

    rig.run();

    assertThat(rig.warnings("COLUMN_MASKED")).hasSize(1);
    assertThat(rig.verify(true).get(0).state()).isEqualTo(VerifyResult.State.UNVERIFIED);
    rig.assertSame("t");
  }

  private Fault revoked() {
    source.sql("REVOKE UNMASK FROM reader");
    return Fault.none();
  }
}
