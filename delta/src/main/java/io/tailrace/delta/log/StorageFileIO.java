package io.tailrace.delta.log;

import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.defaults.engine.fileio.InputFile;
import io.delta.kernel.defaults.engine.fileio.OutputFile;
import io.delta.kernel.defaults.engine.fileio.PositionOutputStream;
import io.delta.kernel.defaults.engine.fileio.SeekableInputStream;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import io.tailrace.core.spi.Storage;
import io.tailrace.parquet.ChannelInput;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.NoSuchFileException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Shows Kernel one table of a storage. Kernel sees it at {@link #ROOT}, so no character of the real
 * path can be mistaken for part of a URL.
 *
 * <p>What Kernel writes is only collected. It closes its checkpoint file properly even after it has
 * failed to read the log, and such a checkpoint, once published, would lose files.
 */
final class StorageFileIO implements FileIO {
  static final String ROOT = "tailrace:/table";

  private final Storage storage;
  private final String folder;
  private final long oldestWanted;
  private final Map<String, ByteArrayOutputStream> written = new LinkedHashMap<>();

  StorageFileIO(Storage storage, String folder) {
    this(storage, folder, 0);
  }

  /** Listings leave out what is not needed from that version on. */
  StorageFileIO(Storage storage, String folder, long oldestWanted) {
    this.storage = storage;
    this.folder = folder;
    this.oldestWanted = oldestWanted;
  }

  /** By path in the storage, in the order of writing. */
  Map<String, ByteArrayOutputStream> written() {
    return written;
  }

  String inStorage(String path) {
    if (!path.startsWith(ROOT + "/")) {
      throw ProtocolAndMetadata.unsupported(storage.location(folder), "files outside its folder");
    }
    return folder + path.substring(ROOT.length());
  }

  @Override
  public CloseableIterator<FileStatus> listFrom(String path) throws IOException {
    String first = inStorage(path);
    int nameAt = first.lastIndexOf('/') + 1;
    List<Storage.Entry> entries =
        LogListing.reaching(storage, first.substring(0, nameAt - 1), oldestWanted);
    if (entries.isEmpty()) {
      throw new FileNotFoundException(path);
    }
    String parent = path.substring(0, path.lastIndexOf('/') + 1);
    return Utils.toCloseableIterator(
        entries.stream()
            .filter(entry -> !entry.folder() && entry.path().compareTo(first) >= 0)
            .map(entry -> status(parent + entry.path().substring(nameAt), entry))
            .iterator());
  }

  @Override
  public FileStatus getFileStatus(String path) throws IOException {
    ByteArrayOutputStream collected = written.get(inStorage(path));
    if (collected != null) {
      return FileStatus.of(path, collected.size(), System.currentTimeMillis());
    }
    return status(
        path, storage.find(inStorage(path)).orElseThrow(() -> new FileNotFoundException(path)));
  }

  @Override
  public String resolvePath(String path) {
    return path;
  }

  @Override
  public boolean mkdirs(String path) {
    return true;
  }

  @Override
  public InputFile newInputFile(String path, long size) {
    return new InputFile() {
      @Override
      public long length() throws IOException {
        return size > 0 ? size : getFileStatus(path).getSize();
      }

      @Override
      public String path() {
        return path;
      }

      @Override
      public SeekableInputStream newStream() throws IOException {
        try {
          return new Input(storage.open(inStorage(path)));
        } catch (NoSuchFileException e) {
          // Only this kind tells Kernel that there is no point in waiting and trying again.
          throw (IOException) new FileNotFoundException(e.getMessage()).initCause(e);
        }
      }
    };
  }

  @Override
  public OutputFile newOutputFile(String path) {
    return new OutputFile() {
      @Override
      public String path() {
        return path;
      }

      @Override
      public PositionOutputStream create(boolean putIfAbsent) {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        written.put(inStorage(path), content);
        return new Output(content);
      }

      @Override
      public void writeAtomically(CloseableIterator<String> lines, boolean overwrite)
          throws IOException {
        try (lines;
            OutputStream out = create(!overwrite)) {
          while (lines.hasNext()) {
            out.write((lines.next() + "\n").getBytes(StandardCharsets.UTF_8));
          }
        }
      }
    };
  }

  @Override
  public boolean delete(String path) {
    throw new UnsupportedOperationException("Kernel may not delete " + path);
  }

  @Override
  public void copyFileAtomically(String from, String to, boolean overwrite) {
    throw new UnsupportedOperationException("Kernel may not copy " + from);
  }

  @Override
  public Optional<String> getConf(String key) {
    return Optional.empty();
  }

  private static FileStatus status(String path, Storage.Entry entry) {
    return FileStatus.of(path, entry.sizeBytes(), entry.modified().toEpochMilli());
  }

  private static final class Output extends PositionOutputStream {
    private final ByteArrayOutputStream content;

    Output(ByteArrayOutputStream content) {
      this.content = content;
    }

    @Override
    public long getPos() {
      return content.size();
    }

    @Override
    public void write(int value) {
      content.write(value);
    }

    @Override
    public void write(byte[] bytes, int from, int length) {
      content.write(bytes, from, length);
    }
  }

  private static final class Input extends SeekableInputStream {
    private final SeekableByteChannel channel;
    private ChannelInput in;

    Input(SeekableByteChannel channel) {
      this.channel = channel;
      this.in = new ChannelInput(channel, 0);
    }

    @Override
    public long getPos() {
      return in.position();
    }

    @Override
    public void seek(long position) {
      in = new ChannelInput(channel, position);
    }

    @Override
    public void readFully(byte[] into, int from, int length) throws IOException {
      if (in.readNBytes(into, from, length) < length) {
        throw new EOFException("The file ends too early");
      }
    }

    @Override
    public int read() throws IOException {
      return in.read();
    }

    @Override
    public int read(byte[] into, int from, int length) throws IOException {
      return in.read(into, from, length);
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }
  }
}
