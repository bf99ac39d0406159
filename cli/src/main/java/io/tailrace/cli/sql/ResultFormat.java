package io.tailrace.cli.sql;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.tailrace.cli.output.Terminal;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How a query's result is printed. */
public enum ResultFormat {
  TABLE,
  CSV,
  JSON;

  /**
   * A printer to standard output.
   *
   * @param raw whether CSV leaves text alone that a spreadsheet would run
   */
  public ResultPrinter printer(Terminal terminal, boolean raw) {
    return switch (this) {
      case TABLE -> new TablePrinter(terminal);
      case CSV -> new CsvPrinter(terminal, raw);
      case JSON -> new JsonPrinter(terminal, "[", "]");
    };
  }

  /** As {@link #JSON}, with the array under {@code rows}. */
  public static ResultPrinter jsonObject(Terminal terminal) {
    return new JsonPrinter(terminal, "{\"rows\":[", "]}");
  }

  static String text(Object value) {
    if (value instanceof BigDecimal number) {
      return number.toPlainString();
    }
    return value instanceof List || value instanceof Map ? json(value) : value.toString();
  }

  static String json(@Nullable Object value) {
    try {
      return Json.MAPPER.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException("A result's value has no JSON form", e);
    }
  }

  /** A class of its own, so that only a command that prints JSON pays for starting Jackson. */
  private static final class Json {
    static final JsonMapper MAPPER =
        JsonMapper.builder().enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN).build();
  }
}
