package io.tailrace.proof;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.event.Event;
import io.tailrace.pipeline.file.PipelineFile;
import io.tailrace.pipeline.update.UpdateListener;
import io.tailrace.pipeline.update.UpdateRequest;
import io.tailrace.pipeline.update.UpdateRunner;
import io.tailrace.simulator.Simulator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The order of the real disk's syncs, as the JVM's flight recorder sees them. */
class DurabilityTest {
  private static final String SYNC = "jdk.FileForce";
  private static final String REPORTED = "reported";

  @TempDir Path folder;

  /** Puts a report into the recording, between the syncs. */
  private static final class Reported extends jdk.jfr.Event {}

  @Test
  void dataIsSyncedBeforeItsCommitAndTheCommitBeforeItIsReported() throws IOException {
    Path table = folder.resolve("lake/dbo/t");
    List<String> steps = new ArrayList<>();
    for (RecordedEvent event : recordSnapshot()) {
      if (!event.getEventType().getName().equals(SYNC)) {
        steps.add(REPORTED);
      } else if (Path.of(event.getString("path")).startsWith(table)) {
        String path = table.getParent().relativize(Path.of(event.getString("path"))).toString();
        steps.add(path.replaceAll("[0-9a-f]{8}-[-0-9a-f]{27}", "ID"));
      }
    }

    // The commit is synced under a temporary name; the sync of its folder then keeps the real one.
    assertThat(steps)
        .startsWith(
            "t/tailrace-ID.parquet",
            "t",
            "t/_delta_log/.tailrace-ID",
            "t/_delta_log",
            "t",
            REPORTED);
  }

  private List<RecordedEvent> recordSnapshot() throws IOException {
    Path recorded = folder.resolve("syncs.jfr");
    try (Simulator server = Simulator.builder().start();
        Recording recording = new Recording()) {
      server.runScript(
          "CREATE DATABASE proof\nGO\nUSE proof; CREATE TABLE t (id int PRIMARY KEY); INSERT t VALUES (1);"
              + " EXEC sys.sp_cdc_enable_db; "
              + Database.enable("dbo", "t", "t")
              + "; EXEC sys.sp_cdc_scan");
      Path file =
          Files.writeString(
              folder.resolve("pipeline.yaml"),
              """
              name: proof
              connection: {url: '%s', user: sa, password: tailrace}
              storage: lake
              smart_closure: {min_runtime: 0s}
              ingestion_definition: {objects: [{schema: {source_schema: dbo}}]}
              """
                  .formatted(server.jdbcUrl("proof")));
      recording.enable(SYNC).withoutThreshold();
      recording.start();
      new UpdateRunner(PipelineFile.load(file))
          .run(
              UpdateRequest.of(UpdateRequest.Cause.API_CALL),
              new UpdateListener() {
                @Override
                public void onEvent(Event event) {
                  if (event.message().contains("committed as version")) {
                    new Reported().commit();
                  }
                }
              },
              new Cancellation());
      recording.dump(recorded);
    }
    return RecordingFile.readAllEvents(recorded).stream()
        .filter(
            event ->
                List.of(SYNC, Reported.class.getName()).contains(event.getEventType().getName()))
        .sorted(Comparator.comparing(RecordedEvent::getEndTime))
        .toList();
  }
}
