package io.tailrace.proof.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.proof.Tally;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class CoordinatorSimulationTest {
  private static final int QUICK_SEEDS = 300;

  @Test
  void theQuickSeedsKeepEveryGuaranteeAndMeetEveryTrouble() {
    Tally tally = new Tally();
    for (long seed = 1; seed <= QUICK_SEEDS; seed++) {
      try {
        tally.addAll(CoordinatorSimulation.run(seed, Optional.empty()));
      } catch (RuntimeException | AssertionError failure) {
        throw new AssertionError("Replay it with: proof/run coordinator " + seed, failure);
      }
    }
    assertThat(Trouble.values()).allMatch(trouble -> tally.get(trouble.name()) > 0);
    assertThat(
            List.of(
                "cuts that had to be whole",
                "updates with one table in trouble",
                "updates that expired files under load"))
        .allMatch(check -> tally.get(check) > 0);
  }
}
