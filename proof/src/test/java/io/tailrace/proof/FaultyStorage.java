package io.tailrace.proof;

import io.tailrace.core.spi.Storage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One process's view of the disk. Any step can fail, or be the last. */
final class FaultyStorage implements Storage {
  private static final long serialVersionUID = 1L;

  private final transient World world;
  private final transient Disk disk;
  private final transient VirtualProcess process;
  private final Set<String> held = new HashSet<>();
  private boolean full;
  private boolean nextReadFails;

  FaultyStorage(World world, VirtualProcess process) {
    this.world = world;
    this.disk = world.disk;
    this.process = process;
  }

  void releaseLocks() {
    disk.locks().removeAll(held);
    held.clear();
  }

  @Override
  public String location(String path) {
    return "/lake/" + path;
  }

  @Override
  public OutputStream create(String path) throws IOException {
    String step = "writing " + kind(path);
    beforeWrite(step, 0.2);
    requireAbsent(path);
    Disk.File file = disk.write(path, new byte[0]);
    return new ByteArrayOutputStream() {
      private boolean closed;

      @Override
      public void close() throws IOException {
        if (!closed) {
          closed = true;
          file.content = Arrays.copyOf(buf, count / 2);
          process.mayDie("while " + step, 0.2);
          mayFail(step, 0.2, true);
          file.content = toByteArray();
        }
      }
    };
  }

  @Override
  public void sync(Collection<String> paths) throws IOException {
    beforeWrite("a sync", 1);
    for (String path : paths) {
      disk.sync(path);
    }
    process.mayDie("after a sync", 1);
  }

  @Override
  public void createExclusively(String path, byte[] content) throws IOException {
    boolean ofTable = !path.contains("/event_log/");
    String step = ofTable ? "a commit" : "a commit of events";
    double weight = ofTable ? 2 : 0.4;
    beforeWrite(step, weight);
    requireAbsent(path);
    boolean unknown = process.suffers(Hazard.UNKNOWN_COMMIT, 0.06 * weight, step);
    if (!unknown || process.random.nextInt(4) > 0) {
      disk.write(path, content);
      world.committed(path);
    }
    if (unknown) {
      nextReadFails = process.random.nextBoolean();
      throw new IOException("Connection timed out");
    }
    process.mayDie("before the sync of " + step, weight);
    disk.sync(path);
    process.mayDie("after " + step, weight);
  }

  @Override
  public void replace(String path, byte[] content) throws IOException {
    String step = "saving " + kind(path);
    beforeWrite(step, 0.6);
    disk.write(path, content);
    disk.sync(path);
    process.mayDie("after " + step, 0.6);
    mayFail(step, 0.3, false);
  }

  @Override
  public void copy(String from, String to) throws IOException {
    beforeWrite("moving a staged file", 0.5);
    byte[] content = disk.read(from).orElseThrow(() -> new NoSuchFileException(from));
    // As on a real disk, a repeated copy leaves a durable file durable.
    boolean repeated = disk.readDurable(to).filter(old -> Arrays.equals(old, content)).isPresent();
    disk.write(to, content);
    if (repeated) {
      disk.sync(to);
    }
  }

  @Override
  public SeekableByteChannel open(String path) throws IOException {
    return new MemoryChannel(read(path).orElseThrow(() -> new NoSuchFileException(path)));
  }

  @Override
  public Optional<byte[]> read(String path) throws IOException {
    beforeRead();
    return disk.read(path);
  }

  @Override
  public Optional<Entry> find(String path) throws IOException {
    beforeRead();
    return disk.find(path);
  }

  @Override
  public List<Entry> list(String folder) throws IOException {
    beforeRead();
    return disk.list(folder.replaceFirst("/$", ""));
  }

  @Override
  public void delete(String path) throws IOException {
    process.mayDie("before a removal", 0.3);
    mayFail("a removal", 0.3, false);
    disk.delete(path);
  }

  @Override
  public Optional<Lock> tryLock(String path) {
    process.requireAlive();
    if (process.ignoresLock) {
      return Optional.of(() -> {});
    }
    if (!disk.locks().add(path)) {
      return Optional.empty();
    }
    held.add(path);
    disk.write(path, new byte[0]);
    return Optional.of(this::releaseLocks);
  }

  boolean holdsLock() {
    return !held.isEmpty();
  }

  private void beforeWrite(String step, double weight) throws IOException {
    process.mayDie("before " + step, weight);
    process.mayBeDisturbed("before " + step, weight);
    mayFail(step, weight, true);
  }

  private void beforeRead() throws IOException {
    process.requireAlive();
    if (nextReadFails) {
      nextReadFails = false;
      throw new IOException("Connection timed out");
    }
    mayFail("a read", 0.05, false);
  }

  private void mayFail(String step, double weight, boolean needsSpace) throws IOException {
    full = full || (needsSpace && process.suffers(Hazard.DISK_FULL, 0.01 * weight, step));
    if (full && needsSpace) {
      throw new IOException("No space left on device");
    }
    if (process.suffers(Hazard.DISK_ERROR, 0.015 * weight, step)) {
      throw new IOException("Input/output error");
    }
  }

  private void requireAbsent(String path) throws FileAlreadyExistsException {
    if (disk.read(path).isPresent()) {
      throw new FileAlreadyExistsException(path);
    }
  }

  private static String kind(String path) {
    if (path.contains("/_delta_log/")) {
      return "a checkpoint";
    }
    return switch (path.substring(path.lastIndexOf('.') + 1)) {
      case "run" -> "a run";
      case "bin" -> "a deletion vector";
      case "json" -> path.contains("/staging/") ? "staged work" : "the pipeline state";
      default -> path.contains("/event_log/") ? "events" : "a data file";
    };
  }
}
