package io.tailrace.pipeline.state;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.log.Lsn;
import io.tailrace.core.rows.Key;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.HexFormat;
import java.util.function.Function;
import java.util.zip.CRC32C;

/**
 * Stored state as JSON. Its keys are the names of the records' components, so renaming one changes
 * the format.
 */
public final class Json {
  /** Of table state, pipeline state and staged work alike. */
  public static final int FORMAT_VERSION = 1;

  private static final String CHECKSUM = "checksum";
  private static final ObjectMapper MAPPER = mapper();

  private Json() {}

  public static String write(Object value) {
    try {
      return MAPPER.writeValueAsString(value);
    } catch (JsonProcessingException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  /** A record to store. Damage can leave JSON that is valid but wrong, so it gets a checksum. */
  public static String writeStored(Object value) {
    String text = write(value);
    return "%s,\"%s\":\"%s\"}"
        .formatted(text.substring(0, text.length() - 1), CHECKSUM, checksum(text));
  }

  /**
   * Reads what {@link #writeStored} wrote, if it has a {@code format_version}.
   *
   * @param what names it in an error
   * @param cure what to do if it is damaged
   */
  public static <T> T read(String json, Class<T> type, String what, String cure) {
    try {
      JsonNode tree = MAPPER.readTree(json);
      int version = tree.path("format_version").asInt();
      if (version > FORMAT_VERSION) {
        throw new TailraceException(
            ErrorCode.FORMAT_TOO_NEW,
            "%s has format version %s, and this Tailrace knows only up to %s."
                .formatted(what, version, FORMAT_VERSION),
            "Use the newer Tailrace that wrote it.");
      }
      if (version < 1) {
        throw new IllegalArgumentException("it has no format version");
      }
      JsonNode recorded = ((ObjectNode) tree).remove(CHECKSUM);
      if (recorded == null || !recorded.asText().equals(checksum(write(tree)))) {
        throw new IllegalArgumentException("its checksum does not match");
      }
      return MAPPER.treeToValue(tree, type);
    } catch (JsonProcessingException | IllegalArgumentException | DateTimeException failure) {
      throw new TailraceException(ErrorCode.STATE_DAMAGED, what + " is damaged.", cure, failure);
    }
  }

  /** CRC-32C of the text with no spacing, so that a record may be indented for reading. */
  private static String checksum(String text) {
    CRC32C checksum = new CRC32C();
    checksum.update(text.getBytes(StandardCharsets.UTF_8));
    return HexFormat.of().toHexDigits((int) checksum.getValue());
  }

  private static ObjectMapper mapper() {
    SimpleModule text = new SimpleModule();
    asText(text, Lsn.class, Lsn::parse);
    asText(text, Key.class, Key::parse);
    asText(text, Instant.class, Instant::parse);
    asText(text, LocalDateTime.class, LocalDateTime::parse);
    asText(text, Duration.class, Duration::parse);
    return new ObjectMapper()
        .registerModule(text)
        .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
        .setDefaultPropertyInclusion(JsonInclude.Include.ALWAYS)
        .setVisibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE)
        .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
        .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES);
  }

  private static <T> void asText(SimpleModule module, Class<T> type, Function<String, T> parse) {
    module.addSerializer(type, ToStringSerializer.instance);
    module.addDeserializer(
        type,
        new JsonDeserializer<T>() {
          @Override
          public T deserialize(JsonParser parser, DeserializationContext context)
              throws IOException {
            return parse.apply(parser.getText());
          }
        });
  }
}
