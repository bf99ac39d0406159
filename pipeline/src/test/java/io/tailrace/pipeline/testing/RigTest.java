package io.tailrace.pipeline.testing;

import io.tailrace.simulator.Simulator;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test its own source and lake. */
public abstract class RigTest {
  /** Parts of the product's statements, by which faults find their moment. */
  protected static final String POLL = "DECLARE @head";

  protected static final String CHANGE_READ = "LEFT JOIN cdc.lsn_time_mapping";
  protected static final String CHUNK_READ = "SELECT OBJECT_ID(";

  @TempDir protected Path folder;
  protected Rig rig;
  protected Source source;
  protected Lake lake;

  @BeforeEach
  void openRig() {
    use(new Rig(folder));
  }

  @AfterEach
  void closeRig() throws Exception {
    if (rig != null) {
      rig.close();
    }
  }

  /** Starts over with another kind of database or server. */
  protected void reopen(String databaseOptions, Consumer<Simulator.Builder> simulator)
      throws Exception {
    rig.close();
    rig = null;
    use(new Rig(Files.createTempDirectory(folder, "other"), databaseOptions, simulator));
  }

  private void use(Rig opened) {
    rig = opened;
    source = opened.source;
    lake = opened.lake;
  }
}
