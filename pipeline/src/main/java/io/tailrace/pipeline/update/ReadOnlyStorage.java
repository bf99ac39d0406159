package io.tailrace.pipeline.update;

import io.tailrace.core.spi.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Lets a rehearsal open flows beside a running update, whose staged work it must leave alone. */
record ReadOnlyStorage(Storage files) implements Storage {
  @Override
  public String location(String path) {
    return files.location(path);
  }

  @Override
  public SeekableByteChannel open(String path) throws IOException {
    return files.open(path);
  }

  @Override
  public Optional<byte[]> read(String path) throws IOException {
    return files.read(path);
  }

  @Override
  public Optional<Entry> find(String path) throws IOException {
    return files.find(path);
  }

  @Override
  public List<Entry> list(String folder) throws IOException {
    return files.list(folder);
  }

  /** Stale staging is the next update's to remove. */
  @Override
  public void delete(String path) {}

  @Override
  public OutputStream create(String path) {
    throw refused();
  }

  @Override
  public void sync(Collection<String> paths) {
    throw refused();
  }

  @Override
  public void createExclusively(String path, byte[] content) {
    throw refused();
  }

  @Override
  public void replace(String path, byte[] content) {
    throw refused();
  }

  @Override
  public void copy(String from, String to) {
    throw refused();
  }

  @Override
  public Optional<Lock> tryLock(String path) {
    throw refused();
  }

  private static IllegalStateException refused() {
    return new IllegalStateException("a rehearsal writes nothing");
  }
}
