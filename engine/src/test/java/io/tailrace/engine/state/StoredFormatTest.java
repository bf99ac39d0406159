package io.tailrace.engine.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import java.util.List;
import org.junit.jupiter.api.Test;

class StoredFormatTest {
  record First(int formatVersion, String name) {}

  record Second(int formatVersion, String name, int copies) {}

  private static final StoredFormat<First> OLD = new StoredFormat<>(First.class, List.of());
  private static final StoredFormat<Second> NEW =
      new StoredFormat<>(Second.class, List.of(json -> json.put("copies", 1)));

  @Test
  void anOlderRecordIsMigratedAndTheNewestIsLeftAsItIs() {
    assertThat(NEW.read(OLD.write(new First(1, "a")), "It", "")).isEqualTo(new Second(2, "a", 1));
    assertThat(NEW.read(NEW.write(new Second(2, "a", 5)), "It", ""))
        .isEqualTo(new Second(2, "a", 5));
  }

  @Test
  void aNewerRecordIsRefusedByItsVersion() {
    assertThatThrownBy(() -> OLD.read(NEW.write(new Second(2, "a", 5)), "The record", ""))
        .isInstanceOfSatisfying(
            TailraceException.class,
            error -> assertThat(error.code()).isEqualTo(ErrorCode.FORMAT_TOO_NEW))
        .hasMessageContaining("The record has format version 2");
  }
}
