package io.tailrace.storage.object;

import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** One of Hadoop's file systems, with the operations that each kind does in its own way. */
interface Store {
  /** Names that start with this are a store's own, and are left out of listings. */
  String HIDDEN = ".tailrace-";

  /** The hidden files that hold nothing of worth once their writer is gone. */
  String TEMPORARY = HIDDEN + "new-";

  /** A file up to this size is written without the large buffer of {@link #create}. */
  int SMALL_BYTES = 256 << 10;

  /** Not through Hadoop's cache, whose shutdown hook would close it under a stopping update. */
  static void start(FileSystem files, URI root, Map<String, String> settings) throws IOException {
    Configuration configuration = new Configuration();
    settings.forEach(configuration::set);
    files.initialize(root, configuration);
  }

  FileSystem files();

  /** For a large file: the stream takes a buffer of 8 MB at once. */
  OutputStream create(Path path) throws IOException;

  /** Writes a new file whose content is known. */
  void write(Path path, byte[] content) throws IOException;

  /**
   * Creates a file whole.
   *
   * @return false if the path is taken
   * @throws UnsupportedOperationException if the store says that it cannot tell
   */
  boolean createIfAbsent(Path path, byte[] content) throws IOException;

  void replace(Path path, byte[] content) throws IOException;

  /** Where to look, in order, for a file that {@link #replace} writes. */
  List<Path> places(Path path);

  void copy(Path from, Path to) throws IOException;

  /** Whether reading failed because the file was replaced meanwhile. */
  boolean isReplaced(IOException failure);
}
