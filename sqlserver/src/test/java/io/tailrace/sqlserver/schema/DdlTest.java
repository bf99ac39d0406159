package io.tailrace.sqlserver.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.log.Lsn;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DdlTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ALTER TABLE t ADD ssn int                           | true
          alter table t add[SSN][varchar](9)                  | true
          ALTER TABLE t ADD a decimal(9, 2), "ssn" int NULL   | true
          ALTER TABLE t ADD ssn4 int                          | false
          ALTER TABLE t ADD my_ssn int                        | false
          ALTER TABLE t ADD last4 AS RIGHT(ssn, 4)            | false
          ALTER TABLE t ADD CONSTRAINT u UNIQUE (a, ssn DESC) | false
          ALTER TABLE t ADD CONSTRAINT d DEFAULT 0 FOR ssn    | false
          ALTER TABLE t ALTER COLUMN ssn bigint               | false
          """)
  void onlyItsDefinitionAddsAColumn(String command, boolean adds) {
    assertThat(new Ddl(Lsn.ZERO, command, false).adds("ssn")).isEqualTo(adds);
  }
}
