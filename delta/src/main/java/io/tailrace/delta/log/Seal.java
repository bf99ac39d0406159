package io.tailrace.delta.log;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.spi.DataFile;
import java.util.List;

/**
 * What a commit of Tailrace's left in its table. It lies in a domain of its own, which other
 * writers keep as it is, so it still tells what the table should hold when that commit is gone.
 *
 * @param lines of that commit, this one included
 * @param rows the table's live rows
 * @param files a {@link #digest} of the table's files
 */
public record Seal(long version, int lines, long rows, long files) {
  static final String DOMAIN = "tailrace.seal";

  private static final int FORMAT_VERSION = 1;

  public static long liveRows(List<DataFile> files) {
    return files.stream().mapToLong(DataFile::liveRowCount).sum();
  }

  /** The same for the same files with the same deleted rows, in any order. It is stored. */
  public static long digest(List<DataFile> files) {
    long sum = 0;
    for (DataFile file : files) {
      DataFile.DeletionVector vector = file.deletionVector();
      long deleted =
          vector == null ? 0 : (vector.pathOrInlineDv() + "@" + vector.offset()).hashCode();
      long bits = ((deleted << Integer.SIZE) + file.path().hashCode()) * 0x9E3779B97F4A7C15L;
      // Without the mixing, files whose names differ in one digit would cancel out.
      sum += (bits ^ (bits >>> 29)) * 0xBF58476D1CE4E5B9L;
    }
    return sum;
  }

  static Seal parse(String json, String location) {
    JsonNode seal = Json.parse(json);
    if (seal.path("format_version").asInt() > FORMAT_VERSION) {
      throw new TailraceException(
          ErrorCode.FORMAT_TOO_NEW,
          "A newer Tailrace wrote the table at %s.".formatted(location),
          "Use the newer Tailrace that wrote it.");
    }
    return new Seal(
        seal.path("version").asLong(),
        seal.path("lines").asInt(),
        seal.path("rows").asLong(),
        seal.path("files").asLong());
  }

  String toJson() {
    ObjectNode seal = Json.object().put("format_version", FORMAT_VERSION).put("version", version);
    return Json.text(seal.put("lines", lines).put("rows", rows).put("files", Long.toString(files)));
  }
}
