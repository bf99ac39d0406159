import io.tailrace.api.Pipeline;
import io.tailrace.api.PipelineException;
import io.tailrace.api.UpdateResult;
import java.nio.file.Path;
import java.time.Duration;

/** Runs one update: {@code java -cp '/opt/tailrace/lib/*' RunUpdate.java pipeline.yaml}. */
public final class RunUpdate {
  public static void main(String[] arguments) {
    if (arguments.length != 1) {
      System.err.println("usage: RunUpdate PIPELINE");
      System.exit(2);
    }
    try {
      System.exit(update(Pipeline.load(Path.of(arguments[0]))) ? 0 : 1);
    } catch (PipelineException didNotStart) {
      System.err.println(didNotStart.code() + ": " + didNotStart.getMessage());
      System.exit(1);
    }
  }

  /** Returns whether the tables are now current. */
  private static boolean update(Pipeline pipeline) {
    UpdateResult result =
        pipeline
            .newUpdate()
            .maxRuntime(Duration.ofMinutes(10))
            .onEvent(event -> System.err.println(event.message()))
            .run();

    for (UpdateResult.Table table : result.tables()) {
      System.out.printf(
          "%s: %s, %,d rows read%n", table.destination(), table.state(), table.rows());
    }
    System.out.println("Stopped: " + result.reason());
    result.error().ifPresent(error -> System.err.println(error.code() + ": " + error.getMessage()));
    return result.caughtUp();
  }
}
