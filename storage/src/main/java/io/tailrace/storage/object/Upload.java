package io.tailrace.storage.object;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** A new file, which is held back and sent whole unless it outgrows {@link Store#SMALL_BYTES}. */
final class Upload extends OutputStream {
  private final Store store;
  private final Path path;
  private final ByteArrayOutputStream held = new ByteArrayOutputStream();
  private @Nullable OutputStream stream;
  private boolean ended;

  Upload(Store store, Path path) {
    this.store = store;
    this.path = path;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int from, int length) throws IOException {
    if (stream == null) {
      if (ended) {
        throw new IOException("The upload of " + path + " has ended");
      }
      if (length <= Store.SMALL_BYTES - held.size()) {
        held.write(bytes, from, length);
        return;
      }
      // If no stream can be had, closing must not send the start as the whole file.
      ended = true;
      stream = store.create(path);
      held.writeTo(stream);
    }
    stream.write(bytes, from, length);
  }

  @Override
  public void close() throws IOException {
    if (stream != null) {
      stream.close();
    } else if (!ended) {
      ended = true;
      store.write(path, held.toByteArray());
    }
  }
}
