package io.tailrace.storage.object;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.azurebfs.AzureBlobFileSystem;
import org.apache.hadoop.fs.azurebfs.SecureAzureBlobFileSystem;
import org.apache.hadoop.fs.azurebfs.contracts.exceptions.AbfsRestOperationException;
import org.apache.hadoop.util.functional.FutureIO;

/**
 * Azure Data Lake Storage. A file is visible while it is written, so whole files get their name by
 * a rename, which is atomic and fails if the name is taken.
 */
final class AzureStore implements Store {
  private static final int PRECONDITION_FAILED = 412;

  private final AzureBlobFileSystem files;

  /** The same files. The driver sets the size of its buffers for a whole file system. */
  private final AzureBlobFileSystem smallFiles;

  private interface Content {
    void writeTo(Path temporary) throws IOException;
  }

  private interface Naming {
    boolean apply(Path temporary) throws IOException;
  }

  AzureStore(StoreAddress address) throws IOException {
    files = start(address, Map.of());
    // The driver reports access lists exactly if the account has a hierarchical namespace.
    if (!files.hasPathCapability(new Path("/"), CommonPathCapabilities.FS_ACLS)) {
      files.close();
      throw new UnsupportedOperationException("The account has no hierarchical namespace.");
    }
    String small = Integer.toString(SMALL_BYTES);
    smallFiles =
        start(
            address,
            Map.of(
                "fs.azure.write.request.size",
                small,
                "fs.azure.read.request.size",
                small,
                "fs.azure.account.hns.enabled",
                "true"));
  }

  @Override
  public FileSystem files() {
    return files;
  }

  @Override
  public OutputStream create(Path path) throws IOException {
    return files.create(path, true);
  }

  @Override
  public void write(Path path, byte[] content) throws IOException {
    try (OutputStream out = filesFor(content.length).create(path, true)) {
      out.write(content);
    }
  }

  @Override
  public boolean createIfAbsent(Path path, byte[] content) throws IOException {
    return publish(
        path, temporary -> write(temporary, content), temporary -> renameIfAbsent(temporary, path));
  }

  /** No rename overwrites, so the old file steps aside, to where readers look for it meanwhile. */
  @Override
  public void replace(Path path, byte[] content) throws IOException {
    Path aside = aside(path);
    publish(
        path,
        temporary -> write(temporary, content),
        temporary -> {
          if (!renameIfAbsent(temporary, path)) {
            files.delete(aside, false);
            if (!renameIfAbsent(path, aside) || !renameIfAbsent(temporary, path)) {
              throw new IOException("Another writer is replacing " + path);
            }
          }
          files.delete(aside, false);
          return true;
        });
  }

  @Override
  public List<Path> places(Path path) {
    return List.of(path, aside(path), path);
  }

  /** Through this process: the service has no copy. An earlier copy stays whole throughout. */
  @Override
  public void copy(Path from, Path to) throws IOException {
    FileStatus source = files.getFileStatus(from);
    if (!publish(
        to, temporary -> transfer(source, temporary), temporary -> renameIfAbsent(temporary, to))) {
      // Setting a property is the one way to give a file a new time.
      files.setXAttr(to, "copied", new byte[] {'1'});
    }
  }

  @Override
  public boolean isReplaced(IOException failure) {
    return failure instanceof FileNotFoundException
        || Stream.iterate((Throwable) failure, Objects::nonNull, Throwable::getCause)
            .anyMatch(
                cause ->
                    cause instanceof AbfsRestOperationException refused
                        && refused.getStatusCode() == PRECONDITION_FAILED);
  }

  private static AzureBlobFileSystem start(StoreAddress address, Map<String, String> overrides)
      throws IOException {
    AzureBlobFileSystem started =
        address.scheme().equals("abfss")
            ? new SecureAzureBlobFileSystem()
            : new AzureBlobFileSystem();
    Map<String, String> settings = new HashMap<>(StoreSettings.of(address));
    settings.putAll(overrides);
    Store.start(started, URI.create(address.scheme() + "://" + address.authority()), settings);
    return started;
  }

  private FileSystem filesFor(long sizeBytes) {
    return sizeBytes <= SMALL_BYTES ? smallFiles : files;
  }

  private void transfer(FileStatus source, Path target) throws IOException {
    FileSystem sized = filesFor(source.getLen());
    try (InputStream in =
            FutureIO.awaitFuture(sized.openFile(source.getPath()).withFileStatus(source).build());
        OutputStream out = sized.create(target, true)) {
      in.transferTo(out);
    }
  }

  private boolean publish(Path path, Content content, Naming naming) throws IOException {
    Path temporary = new Path(path.getParent(), TEMPORARY + UUID.randomUUID());
    boolean named = false;
    try {
      content.writeTo(temporary);
      named = naming.apply(temporary);
      return named;
    } finally {
      if (!named) {
        files.delete(temporary, false);
      }
    }
  }

  /** The driver answers false for several kinds of failure, of which only one is a lost race. */
  private boolean renameIfAbsent(Path from, Path to) throws IOException {
    if (files.rename(from, to)) {
      return true;
    }
    if (!files.exists(to)) {
      throw new IOException("Could not rename %s to %s".formatted(from, to));
    }
    return false;
  }

  private static Path aside(Path path) {
    return new Path(path.getParent(), "./" + HIDDEN + "old-" + path.getName());
  }
}
