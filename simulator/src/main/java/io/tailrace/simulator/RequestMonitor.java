package io.tailrace.simulator;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.tailrace.simulator.wire.Exchange;
import io.tailrace.simulator.wire.Interceptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Logs each request as a line of JSON, then applies the hook's fault to it. */
final class RequestMonitor implements Interceptor, AutoCloseable {
  private @Nullable OutputStream log;
  private volatile RequestHook hook = request -> Fault.none();

  private volatile Runnable loginHook = () -> {};

  RequestMonitor(@Nullable Path logFile) {
    try {
      log = logFile == null ? null : new FileOutputStream(logFile.toFile(), true);
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Cannot write the SQL log " + e.getMessage() + ". Name a file in a folder that exists.",
          e);
    }
  }

  void replaceHook(RequestHook newHook) {
    hook = newHook;
  }

  @Override
  public void login(int connection, String program) {
    append(new Request(connection, program, ""), ", \"login\": true");
    loginHook.run();
  }

  void replaceLoginHook(Runnable newHook) {
    loginHook = newHook;
  }

  @Override
  public void request(int connection, String program, String sql, Exchange exchange) {
    Request request = new Request(connection, program, sql);
    append(request, "");
    ((ExchangeFault) hook.before(request)).effect().accept(exchange);
  }

  /** One unbuffered write, so that a reader of the file sees the line at once and whole. */
  private synchronized void append(Request request, String moreFields) {
    if (log == null) {
      return;
    }
    String line =
        "{\"connection\": "
            + request.connection()
            + ", \"program\": "
            + quoted(request.program())
            + ", \"sql\": "
            + quoted(request.sql())
            + moreFields
            + "}\n";
    try {
      log.write(line.getBytes(StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write the SQL log.", e);
    }
  }

  private static String quoted(String text) {
    return '"' + String.valueOf(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }

  @Override
  public synchronized void close() {
    try {
      if (log != null) {
        log.close();
        log = null;
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot close the SQL log.", e);
    }
  }
}
