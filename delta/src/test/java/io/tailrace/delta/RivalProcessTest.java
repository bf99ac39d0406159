package io.tailrace.delta;

import static io.tailrace.delta.Tables.FOLDER;
import static io.tailrace.delta.Tables.PLAIN;
import static io.tailrace.delta.Tables.adding;
import static io.tailrace.delta.Tables.numbered;
import static io.tailrace.delta.Tables.open;
import static io.tailrace.delta.Tables.read;
import static io.tailrace.delta.Tables.write;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.spi.Storage;
import io.tailrace.core.spi.TableChange;
import io.tailrace.storage.LocalStorage;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Scanner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two operating-system processes on one storage. */
class RivalProcessTest {
  private static final int ROUNDS = 60;

  @TempDir Path root;

  /** Obeys one command a line, and answers whether it won. */
  public static void main(String[] arguments) throws IOException {
    Storage storage = new LocalStorage(Path.of(arguments[0]));
    Scanner commands = new Scanner(System.in, StandardCharsets.UTF_8);
    Optional<DeltaSnapshot> base = Optional.empty();
    TableChange change = null;
    while (commands.hasNextLine()) {
      boolean won = true;
      switch (commands.nextLine()) {
        case "lock" -> won = storage.tryLock("lock").isPresent();
        case "prepare" -> {
          base = DeltaSnapshot.open(storage, FOLDER);
          long next = base.map(table -> table.version() + 1).orElse(0L);
          change = adding(PLAIN, "{}", write(storage, PLAIN, numbered(next, next + 1)));
        }
        default -> won = DeltaSnapshot.commit(storage, FOLDER, base, change).isPresent();
      }
      System.out.println(won);
    }
  }

  @Test
  void exactlyOneProcessWinsEachVersion() throws Exception {
    try (Rival one = new Rival(root);
        Rival two = new Rival(root)) {
      for (int round = 0; round < ROUNDS; round++) {
        assertThat(askBoth(one, two, "prepare")).containsExactly("true", "true");
        assertThat(askBoth(one, two, "commit")).containsExactlyInAnyOrder("true", "false");
      }
    }
    Storage storage = new LocalStorage(root);
    assertThat(read(storage, open(storage)))
        .containsExactlyInAnyOrderElementsOf(numbered(0, ROUNDS));
  }

  @Test
  void aLockHoldsAgainstBothKindsOfRivalAndDiesWithItsProcess() throws Exception {
    Storage storage = new LocalStorage(root);
    try (Rival rival = new Rival(root)) {
      Storage.Lock held = storage.tryLock("lock").orElseThrow();
      assertThat(new LocalStorage(root).tryLock("lock")).isEmpty();
      assertThat(rival.send("lock").answer()).isEqualTo("false");
      held.close();
      assertThat(rival.send("lock").answer()).isEqualTo("true");
      assertThat(storage.tryLock("lock")).isEmpty();
    }
    storage.tryLock("lock").orElseThrow().close();
  }

  private static List<String> askBoth(Rival one, Rival two, String command) throws IOException {
    one.send(command);
    two.send(command);
    return Arrays.asList(one.answer(), two.answer());
  }

  private static final class Rival implements AutoCloseable {
    private final Process process;
    private final BufferedReader answers;

    Rival(Path root) throws IOException {
      process =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-XX:TieredStopAtLevel=1",
                  "-XX:+UseSerialGC",
                  "-cp",
                  System.getProperty("java.class.path"),
                  RivalProcessTest.class.getName(),
                  root.toString())
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      answers = process.inputReader(StandardCharsets.UTF_8);
    }

    Rival send(String command) throws IOException {
      process.getOutputStream().write((command + "\n").getBytes(StandardCharsets.UTF_8));
      process.getOutputStream().flush();
      return this;
    }

    String answer() throws IOException {
      return answers.readLine();
    }

    @Override
    public void close() {
      process.destroyForcibly().onExit().join();
    }
  }
}
