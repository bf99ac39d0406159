package io.tailrace.engine.dispatch;

import java.io.Serializable;

/**
 * A piece of I/O or of heavy work. One that is {@link Serializable}, with its result, may run in
 * another process, and twice: it writes only new files with fresh names, and they count only if the
 * coordinator takes its result.
 */
public interface Task<R> {
  R run(TaskContext context);
}
