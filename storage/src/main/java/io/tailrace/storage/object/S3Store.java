package io.tailrace.storage.object;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.EnumSet;
import java.util.List;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.s3a.AWSServiceIOException;
import org.apache.hadoop.fs.s3a.RemoteFileChangedException;
import org.apache.hadoop.fs.s3a.S3ADataBlocks.BlockUploadData;
import org.apache.hadoop.fs.s3a.S3AFileSystem;
import org.apache.hadoop.fs.s3a.S3AInternals;
import org.apache.hadoop.fs.s3a.S3AUtils;
import org.apache.hadoop.fs.s3a.WriteOperationHelper;
import org.apache.hadoop.fs.s3a.impl.PutObjectOptions;
import org.apache.hadoop.fs.s3a.impl.write.WriteObjectFlags;
import org.apache.hadoop.fs.store.audit.AuditSpan;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.CopyObjectRequest;

/** S3, where every write is whole and durable, and a conditional one is exclusive. */
final class S3Store implements Store {
  private static final int CONFLICT = 409;
  private static final int NOT_IMPLEMENTED = 501;
  private static final int MOST_ATTEMPTS = 5;
  private static final long FIRST_PAUSE_MILLIS = 100;

  private final S3AFileSystem files = new S3AFileSystem();

  S3Store(StoreAddress address) throws IOException {
    Store.start(files, URI.create("s3a://" + address.authority()), StoreSettings.of(address));
  }

  @Override
  public FileSystem files() {
    return files;
  }

  @Override
  public OutputStream create(Path path) throws IOException {
    // Skips the look for a folder of that name, which would cost a listing for each file.
    return builder(path).overwrite(true).must("fs.s3a.create.performance", true).build();
  }

  @Override
  public void write(Path path, byte[] content) throws IOException {
    put(path, content, EnumSet.noneOf(WriteObjectFlags.class));
  }

  @Override
  public boolean createIfAbsent(Path path, byte[] content) throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        put(path, content, EnumSet.of(WriteObjectFlags.ConditionalOverwrite));
      } catch (RemoteFileChangedException taken) {
        return false;
      } catch (AWSServiceIOException failure) {
        if (failure.statusCode() == NOT_IMPLEMENTED) {
          throw new UnsupportedOperationException(failure);
        }
        // A rival's write was under way, and may yet have failed.
        if (failure.statusCode() == CONFLICT && attempt < MOST_ATTEMPTS) {
          pause(attempt);
          continue;
        }
        throw failure;
      }
      return true;
    }
  }

  @Override
  public void replace(Path path, byte[] content) throws IOException {
    write(path, content);
  }

  @Override
  public List<Path> places(Path path) {
    return List.of(path);
  }

  /** Inside the store. S3A copies only as part of a rename, which would take the source away. */
  @Override
  public void copy(Path from, Path to) throws IOException {
    S3AInternals internals = files.getS3AInternals();
    CopyObjectRequest request =
        files
            .getRequestFactory()
            .newCopyObjectRequestBuilder(
                files.pathToKey(from), files.pathToKey(to), internals.getObjectMetadata(from))
            .build();
    try {
      internals.getAmazonS3Client("copy").copyObject(request);
    } catch (SdkException failure) {
      throw S3AUtils.translateException("copy", from, failure);
    }
  }

  @Override
  public boolean isReplaced(IOException failure) {
    return failure instanceof RemoteFileChangedException;
  }

  /** The request with which S3A ends a stream of one part, with the same retries. */
  private void put(Path path, byte[] content, EnumSet<WriteObjectFlags> flags) throws IOException {
    String key = files.pathToKey(path);
    PutObjectOptions options = new PutObjectOptions(null, null, flags, null);
    try (AuditSpan span = files.createSpan("op_create", key, null);
        BlockUploadData data = new BlockUploadData(content, () -> true)) {
      WriteOperationHelper writes = files.createWriteOperationHelper(span);
      writes.putObject(
          writes.createPutObjectRequest(key, content.length, options), options, data, null);
    }
  }

  private static void pause(int attempt) throws InterruptedIOException {
    try {
      Thread.sleep(FIRST_PAUSE_MILLIS << (attempt - 1));
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while a rival was writing");
    }
  }

  /** S3A returns a raw type. */
  private FSDataOutputStreamBuilder<?, ?> builder(Path path) {
    return files.createFile(path);
  }
}
