package io.tailrace.simulator.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransactionRequestTest {
  @ParameterizedTest
  @CsvSource({
    "05000000, BEGIN TRANSACTION",
    "05000500, SET TRANSACTION ISOLATION LEVEL SNAPSHOT; BEGIN TRANSACTION",
    "07000000, COMMIT TRANSACTION",
    "080000010000, ROLLBACK TRANSACTION; BEGIN TRANSACTION",
    "09000461005d00, SAVE TRANSACTION [a]]]"
  })
  void becomesTheSameStatement(String hex, String sql) {
    assertThat(TransactionRequest.toSql(new Input(ByteBuffer.wrap(HexFormat.of().parseHex(hex)))))
        .isEqualTo(sql);
  }
}
