package io.tailrace.engine.spill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.rows.KeyRange;
import io.tailrace.engine.spill.Runs.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A damaged run is reported. It is never read as a shorter one. */
class RunReaderTest {
  @TempDir Path folder;
  private Runs runs;
  private SortedRun run;
  private Path file;
  private byte[] whole;

  @BeforeEach
  void writeThreeBlocks() throws IOException {
    runs = new Runs(folder);
    run =
        runs.write(
            LongStream.range(0, 3)
                .mapToObj(i -> List.of(new Row(2 * i, 7), new Row(2 * i + 1, 8)))
                .toList());
    file = folder.resolve(run.path());
    whole = Files.readAllBytes(file);
    assertThat(runs.read(run, KeyRange.ALL)).hasSize(6);
  }

  @Test
  void noticesAnyFlippedBit() throws IOException {
    for (int bit = 0; bit < 8 * whole.length; bit++) {
      byte[] damaged = whole.clone();
      damaged[bit / 8] ^= (byte) (1 << (bit % 8));
      assertDamaged(damaged);
    }
  }

  @Test
  void noticesAnEndThatIsCutOffOrZeroed() throws IOException {
    for (int length = 0; length < whole.length; length++) {
      byte[] start = Arrays.copyOf(whole, length);
      assertDamaged(start);
      assertDamaged(Arrays.copyOf(start, whole.length));
    }
  }

  private void assertDamaged(byte[] bytes) throws IOException {
    Files.write(file, bytes);
    assertThatThrownBy(() -> runs.read(run, KeyRange.ALL))
        .hasFieldOrPropertyWithValue("code", ErrorCode.STATE_DAMAGED);
  }
}
