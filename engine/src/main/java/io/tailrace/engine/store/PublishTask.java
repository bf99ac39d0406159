package io.tailrace.engine.store;

import io.tailrace.core.spi.DataFile;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.engine.spill.SortedRun;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;

/** Gives a staged data file its place in the table's folder, where a commit can name it. */
public record PublishTask(DataFile file, String stagingFolder, String tableFolder)
    implements Task<DataFile> {
  @Override
  public DataFile run(TaskContext context) {
    String staged = stagingFolder + "/" + file.path();
    try {
      // Never deleted first: a rival that took up the same job may have committed this file.
      context.storage().copy(staged, tableFolder + "/" + file.path());
      return file;
    } catch (NoSuchFileException missing) {
      throw SortedRun.damaged(staged);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
