package io.tailrace.engine.task;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.spi.DataFile;
import io.tailrace.engine.dispatch.Task;
import io.tailrace.engine.dispatch.TaskContext;
import io.tailrace.engine.spill.SortedRun;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads data files whole for a refresh. It leaves out those that are lost or damaged, since a
 * refresh is what mends that.
 */
public record ReadIntactFilesTask(ReadAffectedRowsTask all)
    implements Task<ReadAffectedRowsTask.Affected>, Serializable {
  private static final Logger LOG = LoggerFactory.getLogger(ReadIntactFilesTask.class);

  @Override
  public ReadAffectedRowsTask.Affected run(TaskContext context) {
    return read(all.files(), context);
  }

  private ReadAffectedRowsTask.Affected read(List<DataFile> files, TaskContext context) {
    try {
      return all.of(files).run(context);
    } catch (TailraceException failure) {
      if (failure.code() != ErrorCode.STATE_DAMAGED
          && failure.code() != ErrorCode.TABLE_UNSUPPORTED) {
        throw failure;
      }
      List<DataFile> intact = new ArrayList<>();
      List<SortedRun> runs = new ArrayList<>();
      if (files.size() == 1) {
        LOG.warn("{} The refresh replaces it.", failure.problem());
      } else {
        for (DataFile file : files) {
          ReadAffectedRowsTask.Affected one = read(List.of(file), context);
          intact.addAll(one.whole());
          runs.addAll(one.runs());
        }
      }
      return new ReadAffectedRowsTask.Affected(intact, List.of(), runs);
    }
  }
}
