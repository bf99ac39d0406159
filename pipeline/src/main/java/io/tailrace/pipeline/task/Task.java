package io.tailrace.pipeline.task;

import java.io.Serializable;

/**
 * Work that can run in any process. It may run twice: it writes only new files with fresh names,
 * and they count only if the driver takes its result.
 */
public interface Task<R extends Serializable> extends Serializable {
  R run(TaskContext context);

  /** One that holds a connection to the source while it runs. */
  interface OfSource<R extends Serializable> extends Task<R> {}
}
