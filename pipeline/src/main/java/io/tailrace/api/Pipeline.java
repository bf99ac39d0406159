package io.tailrace.api;

import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.pipeline.file.PipelineFile;
import java.nio.file.Path;
import java.util.Map;

/**
 * A pipeline, as its file defines it. It is immutable and holds no connection.
 *
 * <pre>{@code
 * UpdateResult result = Pipeline.load(Path.of("pipeline.yaml")).newUpdate().run();
 * }</pre>
 */
public final class Pipeline {
  private final PipelineSpec spec;

  private Pipeline(PipelineSpec spec) {
    this.spec = spec;
  }

  /**
   * Reads and checks a pipeline file, without contacting the server.
   *
   * @throws PipelineException with the code {@code INVALID_PIPELINE}
   */
  public static Pipeline load(Path file) {
    return load(file, System.getenv());
  }

  /** As {@link #load(Path)}, but takes {@code ${env:NAME}} from that map alone. */
  public static Pipeline load(Path file, Map<String, String> environment) {
    try {
      return new Pipeline(PipelineFile.load(file, environment));
    } catch (TailraceException e) {
      throw new PipelineException(e);
    }
  }

  /** The pipeline's id, as in the event log. */
  public String name() {
    return spec.name();
  }

  /** An update that has not started yet. */
  public Update newUpdate() {
    return new Update(spec);
  }

  @Override
  public String toString() {
    return spec.toString();
  }
}
