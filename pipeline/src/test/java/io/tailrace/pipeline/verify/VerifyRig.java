package io.tailrace.pipeline.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.log.Lsn;
import io.tailrace.pipeline.testing.RigTest;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** What the tests of comparing and of repairing share. */
abstract class VerifyRig extends RigTest {
  List<VerifyResult> verify(boolean repair, Duration settle, Consumer<String> progress) {
    return new Verifier(rig.pipeline(), rig.environment(), progress)
        .run(new VerifyRequest(List.of(), settle, repair), new Cancellation());
  }

  /** As on an idle server, where capture does not pass the scan. */
  VerifyResult atOnce(boolean repair) {
    return only(verify(repair, Duration.ZERO, unused -> {}));
  }

  /** As on a busy server: a later commit is captured during the wait. */
  VerifyResult onceCapturePasses(boolean repair) {
    return only(
        verify(
            repair,
            Duration.ofMinutes(1),
            stage -> {
              if (stage.startsWith("Waiting")) {
                tick();
              }
            }));
  }

  /** Moves the head past the present, by a commit to a table outside the pipeline. */
  void tick() {
    source.sql(
        """
        IF SCHEMA_ID('other') IS NULL EXEC ('CREATE SCHEMA other');
        IF OBJECT_ID('other.tick') IS NULL BEGIN
          CREATE TABLE other.tick (n int);
          EXEC sys.sp_cdc_enable_table @source_schema = 'other', @source_name = 'tick', @role_name = NULL;
        END""");
    source.apart("INSERT other.tick VALUES (1)");
    source.capture();
  }

  void loadAndSettle() {
    rig.run();
    tick();
    rig.run();
  }

  /** Changes dbo.t behind the back of CDC. Only the simulator lets a test do that. */
  void lose(String sql) {
    source.simulator();
    source.capture();
    Lsn before = source.head();
    source.apart(sql);
    source.capture();
    source.sql("DELETE cdc.dbo_t_CT WHERE [__$start_lsn] > " + before);
  }

  static List<String> differences(VerifyResult verdict) {
    assertThat(verdict.findings()).as("%s", verdict.error()).isPresent();
    return verdict.findings().get().listed().stream()
        .map(one -> "%s %s %s".formatted(one.key().values(), one.kind(), one.columns()))
        .toList();
  }

  private static VerifyResult only(List<VerifyResult> verdicts) {
    assertThat(verdicts).hasSize(1);
    return verdicts.get(0);
  }
}
