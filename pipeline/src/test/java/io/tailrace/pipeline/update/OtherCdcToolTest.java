package io.tailrace.pipeline.update;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.pipeline.check.Finding;
import io.tailrace.pipeline.testing.ManualClock;
import io.tailrace.pipeline.testing.RigTest;
import io.tailrace.pipeline.verify.SkippedColumn;
import io.tailrace.pipeline.verify.VerifyResult;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A table whose second capture instance is not meant for Tailrace. */
class OtherCdcToolTest extends RigTest {

  private static final String NARROW =
      "@capture_instance = 'theirs', @captured_column_list = 'id, visits'";
  private static final String CHANGES =
      "UPDATE guest SET visits = 1 WHERE id = 1; UPDATE guest SET mail = 'new' WHERE id = 2";

  @BeforeEach
  void guests() {
    source.table(
        "guest",
        "id int PRIMARY KEY, mail varchar(30), visits int",
        "INSERT guest VALUES (1, 'a', 0), (2, 'b', 0)");
  }

  private void enable(String parameters) {
    source.apart("SELECT 1");
    source.enable("guest", parameters);
  }

  private String instance() {
    return lake.state("dbo/guest").origin().feed();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aNarrowerInstanceIsNeverRead(boolean loadedBefore) {
    if (loadedBefore) {
      rig.run();
    }
    enable(NARROW);
    rig.run();
    source.sql(CHANGES);

    rig.run();

    assertThat(lake.rows("dbo/guest")).containsExactlyInAnyOrder("1,a,1", "2,new,0");
    assertThat(rig.messages("warning")).isEmpty();
    assertThat(instance()).isEqualTo("dbo_guest");
  }

  @Test
  void anInstanceThatTheLoginMayNotReadIsLeftAlone() {
    rig.withLeastGrants("guest").run();
    enable("@capture_instance = 'theirs'");
    source.sql(CHANGES);

    rig.run();

    rig.assertSame("guest");
    assertThat(rig.check(Finding.Level.PROBLEM)).isEmpty();
  }

  @Test
  void aTableThatIsLeftWithTheNarrowerOneStopsAndNoPolicyRefreshesIt() {
    rig.configure("auto_full_refresh_policy: {enabled: true}").run();
    enable(NARROW);
    source.sql("UPDATE guest SET visits = 5");
    rig.run();
    source.disable("guest", "dbo_guest");
    source.sql(CHANGES);

    assertThat(rig.stop("dbo.guest")).hasMessageContainingAll("theirs", "lacks the column mail");
    assertThat(lake.rows("dbo/guest")).containsExactlyInAnyOrder("1,a,5", "2,b,5");

    rig.configure("exclude_columns: [mail]").run();
    assertThat(lake.rows("dbo/guest", "id", "visits")).containsExactlyInAnyOrder("1,1", "2,5");
  }

  @Test
  void verifyDoesNotCallATableTheSameThatShowsAColumnWhichIsNoLongerCaptured() {
    rig.configure("scd_type: SCD_TYPE_2").run();
    source.disable("guest", "dbo_guest");
    enable(NARROW);
    source.sql(CHANGES);
    rig.refresh("dbo.guest");

    VerifyResult verdict = rig.verify(false).get(0);

    assertThat(verdict.state()).isEqualTo(VerifyResult.State.UNVERIFIED);
    assertThat(verdict.skipped())
        .containsExactly(new SkippedColumn("mail", "CDC does not capture it", true));
  }

  @Test
  void aPinnedTableReadsItsInstanceAndMovesWithThePin() {
    rig.configure("capture_instance: dbo_guest").run();
    enable("@capture_instance = 'theirs'");
    source.sql(CHANGES);
    rig.run();
    assertThat(instance()).isEqualTo("dbo_guest");

    rig.configure("capture_instance: typo");
    assertThat(rig.stop("dbo.guest")).hasMessageContainingAll("typo", "dbo_guest", "theirs");

    source.sql("DELETE guest WHERE id = 1");
    rig.configure("capture_instance: theirs").run();
    assertThat(instance()).isEqualTo("theirs");
    rig.assertSame("guest");
  }

  @Test
  void aTableMovesBackToAnOlderInstanceThatHasMoreOfItsColumns() {
    enable(NARROW);
    rig.configure("exclude_columns: [mail]").run();
    assertThat(instance()).isEqualTo("theirs");
    source.sql(CHANGES);

    rig.configure("").run();

    assertThat(instance()).isEqualTo("dbo_guest");
    assertThat(lake.rows("dbo/guest", "id", "mail", "visits"))
        .containsExactlyInAnyOrder("1,a,1", "2,new,0");
  }

  @Test
  void theWiderOfTwoInstancesFromTheRepeatedHourIsReadThoughItSeemsOlder() throws Exception {
    ManualClock clock = new ManualClock(Instant.parse("2025-10-26T00:50:00Z"));
    reopen("", server -> server.clock(clock.forServer()).timeZone(ZoneId.of("Europe/Lisbon")));
    guests();
    rig.run();
    clock.advance(Duration.ofMinutes(20));
    source.sql("ALTER TABLE guest ADD city varchar(9)");
    source.enable("guest", "@capture_instance = 'second'");
    source.sql("UPDATE guest SET city = 'Faro'");

    rig.run();

    rig.assertSame("guest");
  }
}
