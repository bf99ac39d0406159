package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.cli.output.Terminal;
import io.tailrace.core.seam.Cancellation;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.stream.Stream;

/** What a command printed, and its exit status. */
record Result(int status, String out, String err) {
  /** Runs a command in this JVM. */
  static Result of(Object... arguments) {
    return of(false, arguments);
  }

  static Result inATerminal(Object... arguments) {
    return of(true, arguments);
  }

  private static Result of(boolean interactive, Object[] arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        new Main(new Terminal(out, err, interactive), new Cancellation())
            .execute(Stream.of(arguments).map(Object::toString).toArray(String[]::new));
    return new Result(status, out.toString(), err.toString());
  }

  Result exits(int expected) {
    assertThat(status).as("the status of %s", this).isEqualTo(expected);
    return this;
  }

  /** Standard output, which must hold nothing else. */
  JsonNode json() {
    assertThat(out).hasLineCount(1);
    try {
      return new ObjectMapper().readTree(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
