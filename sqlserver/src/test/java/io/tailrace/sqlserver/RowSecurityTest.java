package io.tailrace.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowSecurityTest {

  @ParameterizedTest
  @CsvSource({
    "1000, 1000, 1000, , false",
    "1000, 999, 1000, , true",
    "1000, 995, 1010, , false",
    "1000, 500, 1010, , true",
    "1000, 999, 1010, regions, true",
    "1000, 995, 990, regions, false"
  })
  void writersExcuseASmallShortfallOnlyWhereNoPolicyIsInSight(
      long before, long seen, long after, String policy, boolean isShort) {
    assertThat(new RowSecurity.Count(before, seen, after, Optional.ofNullable(policy)).isShort())
        .isEqualTo(isShort);
  }
}
