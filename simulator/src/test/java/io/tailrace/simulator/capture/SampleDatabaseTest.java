package io.tailrace.simulator.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.simulator.engine.ServerFixture;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("full")
class SampleDatabaseTest extends ServerFixture {
  @Test
  void loadsChinookAndCapturesItsChanges() throws Exception {
    Path script = Path.of(System.getProperty("tailrace.root"), "../shared/data/chinook.sql");
    simulator.runScript(Files.readString(script));
    sa.run("USE chinook");

    assertThat(sa.run("EXEC sys.sp_cdc_help_change_data_capture")).hasSize(11);
    assertThat(
            sa.value(
                "SUM(p.rows) FROM sys.tables t JOIN sys.partitions p ON p.object_id = t.object_id"
                    + " WHERE t.is_tracked_by_cdc = 1 AND p.index_id < 2"))
        .isEqualTo("15607");
    capture("UPDATE dbo.Genre SET Name = N'Stone' WHERE GenreId = 1");
    assertThat(changes("dbo_Genre", "__$operation, GenreId, Name"))
        .containsExactly("3|1|Rock", "4|1|Stone");
  }
}
