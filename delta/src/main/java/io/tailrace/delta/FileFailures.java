package io.tailrace.delta;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.spi.Storage;
import io.tailrace.parquet.ChannelInput;
import io.tailrace.parquet.UnsupportedFileException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;

/** Explains why a data file or a deletion vector could not be read. */
final class FileFailures {
  private static final String OTHERWISE =
      " Failing that, a full refresh mends an SCD_TYPE_1 table. Give a table with history another"
          + " destination_table, and keep this folder.";

  private FileFailures() {}

  /**
   * A damaged page can fail in any way, so all that is not the storage's fault counts as damage.
   */
  static RuntimeException explain(String location, Exception cause) {
    if (cause instanceof TailraceException || cause instanceof Cancellation.Cancelled) {
      return (RuntimeException) cause;
    }
    if (cause instanceof UnsupportedFileException unsupported) {
      return new TailraceException(
          ErrorCode.TABLE_UNSUPPORTED,
          "Tailrace cannot read %s. %s.".formatted(location, cause.getMessage()),
          "RESTORE the version before that file was written, and from then on run Spark with %s.%s"
              .formatted(unsupported.neededSetting(), OTHERWISE),
          cause);
    }
    if (ChannelInput.caused(cause)) {
      return new UncheckedIOException(
          new IOException("Cannot read " + location + ": " + cause.getMessage(), cause));
    }
    return damaged(
        location,
        cause instanceof NoSuchFileException ? "is missing" : "is damaged: " + cause.getMessage(),
        cause);
  }

  static TailraceException damaged(String location, String how, Exception cause) {
    return new TailraceException(
        ErrorCode.STATE_DAMAGED,
        "The table's file %s %s.".formatted(location, how),
        "Put it back from a backup." + OTHERWISE,
        cause);
  }

  /** Opens a file that the log names. */
  static SeekableByteChannel open(Storage storage, String path) {
    try {
      return storage.open(path);
    } catch (NoSuchFileException missing) {
      throw explain(storage.location(path), missing);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
