package io.tailrace.cli;

import io.tailrace.core.model.EngineSpec;
import io.tailrace.pipeline.file.PipelineFile;
import java.nio.file.Path;

/**
 * Tells the checkout's launcher, by its exit status, whether a pipeline file names the Spark
 * engine. A file that does not load needs no Spark, and the command itself then says what is wrong.
 */
public final class UsesSpark {
  private UsesSpark() {}

  public static void main(String[] arguments) {
    System.exit(
        PipelineFile.load(Path.of(arguments[0])).engine().type() == EngineSpec.Type.SPARK ? 0 : 1);
  }
}
