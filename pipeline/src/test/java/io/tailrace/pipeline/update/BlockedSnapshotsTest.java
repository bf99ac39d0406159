package io.tailrace.pipeline.update;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.pipeline.testing.Rig;
import io.tailrace.pipeline.testing.RigTest;
import io.tailrace.simulator.Fault;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** With real threads, connections and locks. */
class BlockedSnapshotsTest extends RigTest {
  @Test
  void otherTablesChangesArriveWhileSnapshotsHoldEveryConnectionThatTheyMay() throws Exception {
    rig.set("connection", "{url: '%s', max_connections: 2}".formatted(source.url()));
    source.table("live", "id int PRIMARY KEY");
    rig.run();
    source.table("a", "id int PRIMARY KEY", "INSERT a VALUES (1)");
    source.table("b", "id int PRIMARY KEY", "INSERT b VALUES (1)");
    source.capture();
    CompletableFuture<UpdateReport> update;
    try (Connection blocker = source.connect();
        Statement statement = blocker.createStatement()) {
      statement.execute("BEGIN TRAN; UPDATE a SET id = 2; UPDATE b SET id = 2");
      AtomicBoolean reading = rig.once(CHUNK_READ, Fault::none);
      update = CompletableFuture.supplyAsync(rig::update);
      while (!reading.get()) {
        Thread.sleep(10);
      }

      source.sql("INSERT live VALUES (1)");
      source.capture();
      while (lake.rows("dbo/live").isEmpty() && !update.isDone()) {
        Thread.sleep(10);
      }

      assertThat(update).isNotDone();
      assertThat(lake.has("dbo/a") || lake.has("dbo/b")).isFalse();
      statement.execute("ROLLBACK");
    }
    Rig.converged(update.get());
    List.of("live", "a", "b").forEach(rig::assertSame);
  }
}
