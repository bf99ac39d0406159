package io.tailrace.delta.log;

import io.tailrace.core.spi.Storage;
import io.tailrace.parquet.ChannelInput;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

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

  private String path(long version) {
    return LogListing.path(logFolder, version, "json");
  }
}
