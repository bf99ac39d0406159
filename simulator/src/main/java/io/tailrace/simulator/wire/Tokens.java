package io.tailrace.simulator.wire;

import io.tailrace.simulator.endpoint.Login;
import io.tailrace.simulator.endpoint.Parameter;
import io.tailrace.simulator.endpoint.Session;
import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.SqlError;

/** Writes the tokens of a response that are not values. */
final class Tokens {
  static final int COLUMNS = 0x81;
  static final int ROW = 0xD1;
  static final int ROW_WITH_NULL_BITMAP = 0xD2;
  static final int RETURN_STATUS = 0x79;
  static final int DONE = 0xFD;
  static final int DONE_PROCEDURE = 0xFE;
  static final int DONE_IN_PROCEDURE = 0xFF;

  // The status bits of the three DONE tokens.
  static final int MORE = 0x01;
  static final int FAILED = 0x02;
  static final int COUNTED = 0x10;
  static final int ATTENTION = 0x20;
  static final int ANOTHER_CALL_FOLLOWS = 0x80;
  static final int SEVERE = 0x100;

  private static final int ERROR = 0xAA;
  private static final int INFO = 0xAB;
  private static final int RETURN_VALUE = 0xAC;
  private static final int LOGIN_ACCEPTED = 0xAD;
  private static final int ENVIRONMENT = 0xE3;
  private static final int TEXT_LIMIT = 4000;

  /** Only a server that shares one transaction among connections needs these to differ. */
  private static final long TRANSACTION_DESCRIPTOR = 1;

  private Tokens() {}

  static void done(Output out, int token, int status, int command, long rowCount) {
    out.int8(token).int16(status).int16(command).int64(rowCount);
  }

  static void error(Output out, SqlError error, String procedure, int line) {
    message(out, ERROR, error, procedure, line);
  }

  static void info(Output out, SqlError info, String procedure, int line) {
    message(out, INFO, info, procedure, line);
  }

  private static void message(Output out, int token, SqlError message, String procedure, int line) {
    String text = message.text().substring(0, Math.min(TEXT_LIMIT, message.text().length()));
    out.sizedToken(
        token,
        () ->
            out.int32(message.number())
                .int8(message.state())
                .int8(message.severity())
                .text16(text)
                .text8("localhost")
                .text8(procedure)
                .int32(line));
  }

  static void returnValue(Output out, int ordinal, Parameter parameter) {
    ValueWriter writer = new ValueWriter(parameter.type());
    writer.describe(out.int8(RETURN_VALUE).int16(ordinal).text8(parameter.name()).int8(1), true);
    writer.write(out, parameter.value());
  }

  static void database(Output out, String name, Collation collation) {
    out.sizedToken(ENVIRONMENT, () -> out.int8(1).text8(name).text8(""));
    out.sizedToken(
        ENVIRONMENT, () -> ValueWriter.collation(out.int8(7).int8(5), collation).int8(0));
  }

  static void transactionBegan(Output out) {
    out.sizedToken(ENVIRONMENT, () -> out.int8(8).int8(8).int64(TRANSACTION_DESCRIPTOR).int8(0));
  }

  static void transactionEnded(Output out, boolean committed) {
    out.sizedToken(
        ENVIRONMENT,
        () -> out.int8(committed ? 9 : 10).int8(0).int8(8).int64(TRANSACTION_DESCRIPTOR));
  }

  static void connectionReset(Output out) {
    out.sizedToken(ENVIRONMENT, () -> out.int8(18).int8(0).int8(0));
  }

  /** No feature is acknowledged, since several would change the wire format. */
  static void loginAccepted(Output out, Session session, LoginRequest request, int majorVersion) {
    database(out, session.database(), session.collation());
    out.sizedToken(ENVIRONMENT, () -> out.int8(2).text8("us_english").text8(""));
    out.sizedToken(
        LOGIN_ACCEPTED,
        () ->
            out.int8(1)
                .int32(Integer.reverseBytes(request.protocolVersion()))
                .text8("Microsoft SQL Server")
                .int8(majorVersion)
                .int8(0)
                .int16(Short.reverseBytes((short) 1000)));
    out.sizedToken(
        ENVIRONMENT,
        () ->
            out.int8(4)
                .text8(Integer.toString(request.packetSize()))
                .text8(Integer.toString(Output.DEFAULT_PACKET_SIZE)));
    done(out, DONE, 0, 0, 0);
  }

  /** A database that cannot be opened is followed by the general login failure. */
  static void loginRefused(Output out, SqlError refusal, Login login) {
    error(out, refusal, "", 1);
    if (refusal.number() == 4060) {
      error(
          out, new SqlError(18456, 14, 1, "Login failed for user '" + login.user() + "'."), "", 1);
    }
    done(out, DONE, FAILED, 0, 0);
  }
}
