package io.tailrace.delta.log;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.core.spi.Storage;
import io.tailrace.parquet.ChannelInput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The numbered JSON files of a log. */
final class CommitFiles {
  private static final int STAMP_BYTES = 128;
  private static final Pattern VERSIONED = Pattern.compile(".*/(\\d{20})\\.([^/]*(json|parquet))");

  private final Storage storage;
  private final String logFolder;

  CommitFiles(Storage storage, String folder) {
    this.storage = storage;
    this.logFolder = folder + "/_delta_log";
  }

  /** The log's commits and checkpoints that lead to its latest version, oldest first. */
  List<Matcher> list() throws IOException {
    return LogListing.reaching(storage, logFolder, Long.MAX_VALUE).stream()
        .map(entry -> VERSIONED.matcher(entry.path()))
        .filter(Matcher::matches)
        .toList();
  }

  /** The newest commit of a listing, if no commit is missing that is needed to replay it. */
  static OptionalLong newestIfComplete(List<Matcher> listing) {
    long newest = -1;
    boolean complete = true;
    long checkpoint = -1;
    for (Matcher name : listing) {
      long version = Long.parseLong(name.group(1));
      if (name.group(2).equals("checkpoint.parquet")) {
        checkpoint = version;
      } else if (name.group(2).equals("json")) {
        complete = version == checkpoint || (complete && version == newest + 1);
        newest = version;
      }
    }
    return complete && newest >= 0 && newest >= checkpoint
        ? OptionalLong.of(newest)
        : OptionalLong.empty();
  }

  /** The version that was the latest at a time, or the oldest that can be replayed if it cannot. */
  long versionAt(Instant time) throws IOException {
    long found = -1;
    for (Storage.Entry entry : storage.list(logFolder)) {
      Matcher name = VERSIONED.matcher(entry.path());
      if (name.matches()) {
        long version = Long.parseLong(name.group(1));
        if (found < 0) {
          found = version == 0 || name.group(2).startsWith("checkpoint") ? version : -1;
        } else if (name.group(2).equals("json") && version > found) {
          if (entry.modified().isAfter(time)) {
            break;
          }
          found = version;
        }
      }
    }
    return found;
  }

  boolean reaches(long version) throws IOException {
    boolean started = false;
    boolean listed = false;
    for (Storage.Entry entry : storage.list(logFolder)) {
      Matcher name = VERSIONED.matcher(entry.path());
      if (name.matches()) {
        long number = Long.parseLong(name.group(1));
        started |= number <= version && (number == 0 || name.group(2).startsWith("checkpoint"));
        listed |= number == version;
      }
    }
    return started && listed;
  }

  boolean exists(long version) throws IOException {
    return storage.find(path(version)).isPresent();
  }

  Optional<byte[]> read(long version) throws IOException {
    return storage.read(path(version));
  }

  /** Empty if the commit is gone, or has a line that is not JSON. */
  Optional<List<JsonNode>> actions(long version) throws IOException {
    return read(version).flatMap(commit -> parsed(lines(commit)));
  }

  /** Whether a commit ends within a line. */
  static boolean isCutOff(byte[] commit) {
    return parsed(lines(commit).reduce((earlier, later) -> later).stream()).isEmpty();
  }

  /** Leaves a commit that does nothing. A first commit cannot be one, and goes altogether. */
  void makeVoid(long version) throws IOException {
    // The table's checksum and Hadoop's both describe the commit as it was.
    storage.delete(LogListing.path(logFolder, version, "crc"));
    storage.delete(String.format(Locale.ROOT, "%s/.%020d.json.crc", logFolder, version));
    if (version == 0) {
      storage.delete(path(version));
    } else {
      storage.replace(path(version), CommitText.voided(nextTimestamp(version - 1)));
    }
  }

  /** The time for the commit after that one: now, but later than its in-commit timestamp. */
  long nextTimestamp(long version) throws IOException {
    long last =
        read(version)
            .flatMap(commit -> parsed(lines(commit).limit(1)))
            .flatMap(first -> first.stream().findFirst())
            .map(info -> info.at("/commitInfo/inCommitTimestamp").asLong())
            .orElse(0L);
    return Math.max(System.currentTimeMillis(), last + 1);
  }

  String location(long version) {
    return storage.location(path(version));
  }

  /** Whether the version's commit is still there, and the same. */
  boolean stands(LogVersion version) throws IOException {
    return readStamp(version.number()).equals(version.stamp());
  }

  /** False if another writer has that version. */
  boolean create(long version, byte[] commit) throws IOException {
    try {
      storage.createExclusively(path(version), commit);
      return true;
    } catch (IOException failure) {
      // The failure may have come after the file got its name, so only the file can tell.
      if (!Arrays.equals(read(version).orElseThrow(() -> failure), commit)) {
        return false;
      }
      storage.sync(List.of(path(version)));
      return true;
    }
  }

  String readStamp(long version) throws IOException {
    try (SeekableByteChannel channel = storage.open(path(version))) {
      return stamp(new ChannelInput(channel, 0).readNBytes(STAMP_BYTES));
    } catch (NoSuchFileException e) {
      return "";
    }
  }

  static String stamp(byte[] commit) {
    return new String(commit, 0, Math.min(commit.length, STAMP_BYTES), StandardCharsets.ISO_8859_1);
  }

  private static Stream<String> lines(byte[] commit) {
    return new String(commit, StandardCharsets.UTF_8).lines().filter(line -> !line.isBlank());
  }

  private static Optional<List<JsonNode>> parsed(Stream<String> lines) {
    try {
      return Optional.of(lines.map(Json::parse).toList());
    } catch (UncheckedIOException notJson) {
      return Optional.empty();
    }
  }

  private String path(long version) {
    return LogListing.path(logFolder, version, "json");
  }
}
