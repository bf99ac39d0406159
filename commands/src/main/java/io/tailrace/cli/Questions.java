package io.tailrace.cli;

import io.tailrace.core.error.Cancellation;
import io.tailrace.engine.dispatch.ThreadWorkers;
import java.io.Console;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Asks the person at the terminal. */
interface Questions {
  /** The answer without the spaces around it; empty for none, and when nobody is there. */
  Optional<String> ask(String question);

  /** The same, with no echo. */
  Optional<String> askSecret(String question);

  @SuppressWarnings("SystemConsoleNull") // Console.isTerminal() came after Java 17.
  static Questions ofProcess(Cancellation stop) {
    return new Questions() {
      @Override
      public Optional<String> ask(String question) {
        return read(console -> console.readLine("%s: ", question))
            .map(String::strip)
            .filter(answer -> !answer.isEmpty());
      }

      @Override
      public Optional<String> askSecret(String question) {
        return read(console -> console.readPassword("%s: ", question))
            .map(String::new)
            .filter(answer -> !answer.isEmpty());
      }

      /** In the background, since a read of the terminal does not answer to Ctrl-C. */
      private <T> Optional<T> read(Function<Console, @Nullable T> reading) {
        return Optional.ofNullable(System.console())
            .filter(Questions::isTerminal)
            .flatMap(
                console ->
                    ThreadWorkers.call(stop, () -> Optional.ofNullable(reading.apply(console))));
      }
    };
  }

  /** Java 22 to 24 give a console for a pipe too. */
  private static boolean isTerminal(Console console) {
    try {
      return Boolean.TRUE.equals(Console.class.getMethod("isTerminal").invoke(console));
    } catch (ReflectiveOperationException olderJava) {
      return true;
    }
  }
}
