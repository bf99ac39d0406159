package io.tailrace.simulator;

import io.tailrace.simulator.endpoint.Cancelled;
import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.endpoint.Session;
import io.tailrace.simulator.endpoint.Sink;
import io.tailrace.simulator.value.SqlError;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A script as sqlcmd takes it: batches that end at a line with GO and an optional count. */
record Script(List<Batch> batches) {
  record Batch(String sql, int firstLine, int repeats) {}

  private static final Pattern GO =
      Pattern.compile("(?i)\\s*GO(?:\\s+(\\d{1,9}))?\\s*(?:--.*\\s*)?");

  static Script parse(String text) {
    String[] lines = (text.startsWith("\uFEFF") ? text.substring(1) : text).split("(?<=\n)", -1);
    List<Batch> batches = new ArrayList<>();
    Nesting nesting = new Nesting();
    int first = 0;
    for (int i = 0; i <= lines.length; i++) {
      Matcher go = GO.matcher(i < lines.length ? lines[i] : "GO");
      if (go.matches() && (nesting.isOutside() || i == lines.length)) {
        String sql = String.join("", Arrays.asList(lines).subList(first, i));
        if (!sql.isBlank()) {
          batches.add(
              new Batch(sql, first + 1, go.group(1) == null ? 1 : Integer.parseInt(go.group(1))));
        }
        first = i + 1;
      } else {
        nesting.advance(lines[i]);
      }
    }
    return new Script(batches);
  }

  /** Runs the batches, throwing their results away, and stops at the first error. */
  void run(Session session) {
    for (Batch batch : batches) {
      for (int i = 0; i < batch.repeats(); i++) {
        FirstError sink = new FirstError(batch.firstLine());
        try {
          session.runBatch(batch.sql(), sink);
        } catch (Cancelled e) {
          throw sink.failure != null ? sink.failure : e;
        }
        if (sink.failure != null) {
          throw sink.failure;
        }
      }
    }
  }

  /** Follows quotes and comments, inside which GO is only a word. */
  private static final class Nesting {
    private int commentDepth;
    private char closingQuote;

    boolean isOutside() {
      return commentDepth == 0 && closingQuote == 0;
    }

    void advance(String line) {
      for (int i = 0; i < line.length() && !(isOutside() && line.startsWith("--", i)); i++) {
        char character = line.charAt(i);
        if (closingQuote != 0) {
          if (character == closingQuote && line.startsWith("]]", i)) {
            i++;
          } else if (character == closingQuote) {
            closingQuote = 0;
          }
        } else if (line.startsWith("/*", i) || (commentDepth > 0 && line.startsWith("*/", i))) {
          commentDepth += character == '/' ? 1 : -1;
          i++;
        } else if (commentDepth == 0 && "'\"[".indexOf(character) >= 0) {
          closingQuote = character == '[' ? ']' : character;
        }
      }
    }
  }

  private static final class FirstError implements Sink {
    private final int firstLine;
    private @Nullable ScriptException failure;

    FirstError(int firstLine) {
      this.firstLine = firstLine;
    }

    @Override
    public void statement(String text) {
      if (failure != null) {
        throw new Cancelled();
      }
    }

    @Override
    public void columns(List<ResultColumn> columns) {}

    @Override
    public void row(@Nullable Object[] values) {}

    @Override
    public void error(SqlError error, String procedure, int line) {
      if (failure == null) {
        failure = new ScriptException(firstLine + Math.max(1, line) - 1, error);
      }
    }
  }
}
