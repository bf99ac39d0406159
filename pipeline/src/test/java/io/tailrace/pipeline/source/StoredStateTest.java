package io.tailrace.pipeline.source;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.Destination;
import io.tailrace.engine.staging.StagingStore;
import io.tailrace.engine.state.PipelineState;
import io.tailrace.engine.state.TableState;
import io.tailrace.pipeline.testing.Crash;
import io.tailrace.pipeline.testing.Intercepted;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** State that a real update stored, with one transaction staged and not yet committed. */
class StoredStateTest extends ModesTest {
  private static final List<String> PIECES =
      List.of(
          "", "0", "7", "-", "null", "\"", "\\", ",", ":", "{", "}", "[", "]", "[]", " ", "\0", "é",
          "1e999");

  private Path state;
  private Path work;

  @BeforeEach
  void stageATransaction() {
    source.table(
        "t", "id int PRIMARY KEY, v int", "INSERT t SELECT value, 0 FROM GENERATE_SERIES(1, 60)");
    rig.tiny(20);
    load();
    source.sql("UPDATE t SET v = 1");
    source.capture();
    new Crash().before(Intercepted.commitOf("dbo/t")).run(rig);
    state = folder.resolve("lake/_tailrace/test/state.json");
    work = folder.resolve("lake/_tailrace/test/staging/dbo.t/work.json");
  }

  @Test
  void anyDamageGivesTheSameRecordOrAClearError() throws IOException {
    fuzz(
        lake.table("dbo/t").state().orElseThrow(),
        text -> TableState.parse(text, new Destination(null, "dbo", "t")).toJson());
    fuzz(Files.readString(state), text -> PipelineState.parse(text, "state.json").toJson());
    fuzz(
        Files.readString(work), text -> StagingStore.toJson(StagingStore.parse(text, "work.json")));
  }

  @Test
  void stagedWorkThatHasLostAListOfFilesIsReadAgain() throws IOException {
    String whole = Files.readString(work);
    String damaged =
        whole.replaceFirst("\"removed\":\\[.*?],\"hidden\"", "\"removed\":[],\"hidden\"");
    assertThat(damaged).isNotEqualTo(whole);
    Files.writeString(work, damaged);

    assertThat(rig.run().rows()).isEqualTo(120);
    rig.assertSame("t");
  }

  @Test
  void aDamagedPipelineStateSaysWhatToRemove() throws IOException {
    Files.writeString(state, Files.readString(state).replace("\"0x0", "\"0x7"));

    TailraceException error = rig.update().error().orElseThrow();

    assertThat(error.code()).isEqualTo(ErrorCode.STATE_DAMAGED);
    assertThat(error).hasMessageContainingAll("state.json", "Remove that file");
    Files.delete(state);
    rig.run();
    rig.assertSame("t");
  }

  private static void fuzz(String whole, UnaryOperator<String> reread) throws IOException {
    JsonNode expected = new ObjectMapper().readTree(whole);
    Random random = new Random(1);
    int refused = 0;
    for (int round = 0; round < 1000; round++) {
      StringBuilder text = new StringBuilder(whole);
      int at = random.nextInt(text.length());
      int length = random.nextInt(4) == 0 ? random.nextInt(text.length()) : random.nextInt(3);
      text.replace(at, at + length, PIECES.get(random.nextInt(PIECES.size())));
      try {
        assertThat(new ObjectMapper().readTree(reread.apply(text.toString()))).isEqualTo(expected);
      } catch (TailraceException error) {
        assertThat(error.code()).isIn(ErrorCode.STATE_DAMAGED, ErrorCode.FORMAT_TOO_NEW);
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(800);
  }
}
