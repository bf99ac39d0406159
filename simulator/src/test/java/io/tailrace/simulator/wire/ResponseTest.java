package io.tailrace.simulator.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.value.SqlType;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.HexFormat;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResponseTest {
  @ParameterizedTest
  @CsvSource({"true, d2050407000000", "false, d1ffff040700000000"})
  void nullsTravelAsABitmapToClientsThatKnowIt(boolean known, String row) {
    ByteArrayOutputStream sent = new ByteArrayOutputStream();
    Response response =
        new Response(
            new Output(sent, Message.RESPONSE, Duration.ZERO), new CountDownLatch(1), known);

    response.columns(
        Stream.of(SqlType.varchar(5), SqlType.INT, SqlType.INT)
            .map(type -> new ResultColumn("", type, true))
            .toList());
    response.row(new Object[] {null, 7, null});
    response.flush();

    assertThat(HexFormat.of().formatHex(sent.toByteArray())).endsWith(row);
  }
}
