package io.tailrace.proof.coordinator;

import io.tailrace.core.spi.Storage;
import io.tailrace.proof.MemoryChannel;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;

/** Files in a map. Every write is durable at once. */
final class MemoryStorage implements Storage {
  private static final long serialVersionUID = 1L;

  @SuppressWarnings("ArrayRecordComponent")
  private record File(byte[] content, Instant modified) {}

  private final transient Supplier<Instant> now;
  private final transient NavigableMap<String, File> files = new ConcurrentSkipListMap<>();

  MemoryStorage(Supplier<Instant> now) {
    this.now = now;
  }

  boolean has(String path) {
    return files.containsKey(path);
  }

  Set<String> under(String folder) {
    return files.subMap(folder + "/", folder + "0").keySet();
  }

  @Override
  public String location(String path) {
    return path;
  }

  @Override
  public OutputStream create(String path) {
    return new ByteArrayOutputStream() {
      @Override
      public void close() {
        replace(path, toByteArray());
      }
    };
  }

  @Override
  public void sync(Collection<String> paths) throws NoSuchFileException {
    for (String path : paths) {
      content(path);
    }
  }

  @Override
  public void createExclusively(String path, byte[] content) throws FileAlreadyExistsException {
    if (files.putIfAbsent(path, new File(content, now.get())) != null) {
      throw new FileAlreadyExistsException(path);
    }
  }

  @Override
  public void replace(String path, byte[] content) {
    files.put(path, new File(content, now.get()));
  }

  @Override
  public void copy(String from, String to) throws NoSuchFileException {
    replace(to, content(from));
  }

  @Override
  public SeekableByteChannel open(String path) throws NoSuchFileException {
    return new MemoryChannel(content(path));
  }

  @Override
  public Optional<byte[]> read(String path) {
    return Optional.ofNullable(files.get(path)).map(File::content);
  }

  @Override
  public Optional<Entry> find(String path) {
    return Optional.ofNullable(files.get(path))
        .map(file -> new Entry(path, file.content().length, file.modified(), false));
  }

  @Override
  public List<Entry> list(String folder) {
    return under(folder).stream()
        .map(
            path ->
                path.indexOf('/', folder.length() + 1) < 0
                    ? path
                    : path.substring(0, path.indexOf('/', folder.length() + 1)))
        .distinct()
        .map(path -> find(path).orElse(new Entry(path, 0, now.get(), true)))
        .toList();
  }

  @Override
  public void delete(String path) {
    files.remove(path);
    under(path).clear();
  }

  @Override
  public Optional<Lock> tryLock(String path) {
    throw new UnsupportedOperationException("the coordinator takes no lock");
  }

  private byte[] content(String path) throws NoSuchFileException {
    return read(path).orElseThrow(() -> new NoSuchFileException(path));
  }
}
