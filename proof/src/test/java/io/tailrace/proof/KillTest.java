package io.tailrace.proof;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class KillTest {
  @Test
  void killedUpdatesLeaveRightTablesAndTheNextNeedsNoHelp(@TempDir Path folder) throws Exception {
    Tally tally = KillRun.run(1, 3, folder);

    assertThat(tally.get("kills")).isEqualTo(3);
    assertThat(tally.get("reported commits found")).isPositive();
  }
}
