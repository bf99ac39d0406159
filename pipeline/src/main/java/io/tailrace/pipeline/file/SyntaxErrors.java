package io.tailrace.pipeline.file;

import io.tailrace.core.error.TailraceException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;

/** Words the YAML parser's complaints anew, since its own text quotes the line and any secret. */
final class SyntaxErrors {
  private static final Pattern CONTROL =
      Pattern.compile("[\\x00-\\x08\\x0B-\\x1F\\x7F-\\x84\\x86-\\x9F\\uFFFE\\uFFFF]");
  private static final Pattern HARD_SPACE =
      Pattern.compile("^ *+(?:-|\\w++:)?\\u00A0", Pattern.MULTILINE);
  private static final Pattern TAB_INDENT = Pattern.compile("^[ -]*\t");
  private static final Pattern NO_SPACE = Pattern.compile("^[ -]*\\w+:[^\\s/]");
  private static final Pattern BARE_PLACEHOLDER = Pattern.compile("[{\\[,].*[ \\[]\\$\\{");

  private static final Pattern OPEN_QUOTE = Pattern.compile("[ -]*+\\w++: ++(\"[^\"]*+|'[^']*+)");

  private SyntaxErrors() {}

  /** Refuses what cannot be seen in an editor, and for which the parser would give no line. */
  static void refuseStrayCharacters(Place file, String text) {
    refuse(file, text, CONTROL, "the line holds a control character.", "Remove it.");
    refuse(
        file,
        text,
        HARD_SPACE,
        "the line holds a no-break space, as text pasted from a web page can.",
        "Replace it with an ordinary space.");
  }

  private static void refuse(Place file, String text, Pattern stray, String problem, String next) {
    Matcher found = stray.matcher(text);
    if (found.find()) {
      throw file.atLine(TextFile.lineAtEndOf(text.substring(0, found.start())))
          .error(problem, next);
    }
  }

  static TailraceException explain(Place file, String text, RuntimeException failure) {
    if (!(failure instanceof MarkedYamlEngineException marked)) {
      return file.error("the file is not valid YAML.", "Check its quotes and escapes.");
    }
    String problem = Objects.toString(marked.getProblem(), "");
    String context = Objects.toString(marked.getContext(), "");
    int found = marked.getProblemMark().map(mark -> mark.getLine() + 1).orElse(0);
    int begun = marked.getContextMark().map(mark -> mark.getLine() + 1).orElse(found);
    List<String> lines = text.lines().toList();
    String line = line(lines, found);
    Place place = file.atLine(found);
    if (TAB_INDENT.matcher(line).find()) {
      return place.error(
          "a tab is used as indentation, which YAML forbids.", "Indent with spaces.");
    }
    if (line.startsWith("```")) {
      return place.error(
          "this is a Markdown fence, which is no part of the pipeline.", "Remove it.");
    }
    for (int number = 1; number <= found; number++) {
      if (line(lines, number).stripLeading().startsWith("//")) {
        return file.atLine(number)
            .error("// does not start a comment in YAML or JSON.", "Write # instead.");
      }
    }
    if (problem.contains("TAB")) {
      return place.error("a tab stands where YAML needs a space.", "Replace it with a space.");
    }
    if (problem.contains("escape")) {
      return place.error(
          "a backslash inside double quotes starts an escape that does not exist.",
          "Use single quotes, or double the backslash.");
    }
    if (context.contains("quoted scalar")) {
      return unclosedQuote(file.atLine(begun));
    }
    if (problem.contains("expected ':'")) {
      return noKey(file.atLine(begun));
    }
    if (problem.contains("mapping values") && NO_SPACE.matcher(line(lines, found - 1)).find()) {
      return noKey(file.atLine(found - 1));
    }
    if (context.contains("flow") && BARE_PLACEHOLDER.matcher(line).find()) {
      return place.error(
          "inside { } or [ ], YAML takes the brace of ${...} for its own.",
          "Put that value in quotes.");
    }
    if (context.contains("flow")) {
      return place.error(
          "the bracket or brace that opens on line %d is not closed, or a comma is missing."
              .formatted(begun),
          "Check them, and put quotes around a value that holds one.");
    }
    // A quote that is left open ends at the next one, and only what follows that is wrong.
    for (int number = Math.max(1, begun); number < found; number++) {
      if (OPEN_QUOTE.matcher(line(lines, number)).matches()) {
        return unclosedQuote(file.atLine(number));
      }
    }
    return place.error(
        "this is not valid YAML.",
        "Check the indentation, and put single quotes around a value that starts with a symbol or"
            + " holds ': '.");
  }

  private static TailraceException unclosedQuote(Place place) {
    return place.error("a quote opens here and is not closed.", "Close it.");
  }

  private static TailraceException noKey(Place place) {
    return place.error(
        "this line is not of the form 'key: value'.", "Put a colon and a space after the key.");
  }

  private static String line(List<String> lines, int number) {
    return number >= 1 && number <= lines.size() ? lines.get(number - 1) : "";
  }
}
