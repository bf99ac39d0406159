package io.tailrace.pipeline.erase;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import io.tailrace.core.model.BracketedNames;
import io.tailrace.pipeline.file.TextFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The rows to erase, as the user wrote them: some columns, and for each row their values. */
record MatchList(List<String> columns, List<Entry> entries) {
  private static final int MAX_FILE_BYTES = 64 << 20;

  /** Spreadsheets choose one by their language, and the header shows which. */
  private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');

  /**
   * One listed row.
   *
   * @param place names it in a message, where its values may not stand
   */
  record Entry(String place, List<String> values) {}

  /** One column that is repeated lists several rows. Several columns together name one. */
  static MatchList ofArguments(List<String> arguments) {
    List<String> columns = new ArrayList<>();
    List<String> values = new ArrayList<>();
    for (String argument : arguments) {
      String[] parts = argument.split("=", 2);
      if (parts.length < 2 || parts[0].isBlank() || parts[1].isEmpty()) {
        throw EraseErrors.usage(
            "--match number %d lacks its column or its value.".formatted(columns.size() + 1),
            "Write --match COLUMN=VALUE.");
      }
      columns.add(BracketedNames.unquote(parts[0].strip()));
      values.add(parts[1]);
    }
    long distinct = columns.stream().map(name -> name.toLowerCase(Locale.ROOT)).distinct().count();
    if (distinct == columns.size()) {
      return new MatchList(columns, List.of(new Entry("--match", values)));
    }
    if (distinct > 1) {
      throw EraseErrors.usage(
          "--match repeats one of several columns, so it is unclear which values belong together.",
          "List the rows in a CSV file, and give that to --match-file.");
    }
    return new MatchList(
        columns.subList(0, 1),
        IntStream.range(0, values.size())
            .mapToObj(i -> new Entry("--match number " + (i + 1), List.of(values.get(i))))
            .toList());
  }

  /**
   * The header is the first row that names only columns. Rows above it, such as a title, are
   * skipped.
   */
  static MatchList ofFile(Path file, Predicate<String> isColumn) {
    String text;
    try {
      text = TextFile.read(file, MAX_FILE_BYTES);
    } catch (TextFile.Unreadable e) {
      throw EraseErrors.usage("%s %s.".formatted(file, e.getMessage()), e.nextStep);
    }
    for (char separator : SEPARATORS) {
      List<CsvRecord> rows =
          rows(text, separator).stream()
              .dropWhile(row -> !names(row).stream().allMatch(isColumn))
              .toList();
      if (!rows.isEmpty()) {
        return under(rows.get(0), rows.subList(1, rows.size()), file);
      }
    }
    throw EraseErrors.usage(
        "%s has no header row that names only columns of the table.".formatted(file),
        "Save it as CSV, with the source's names above the columns to match, and with no other column.");
  }

  List<String> places(Collection<Integer> indexes) {
    return indexes.stream().sorted().map(index -> entries.get(index).place()).toList();
  }

  private static MatchList under(CsvRecord header, List<CsvRecord> rows, Path file) {
    List<String> columns = names(header);
    if (rows.isEmpty() || Set.copyOf(columns).size() < columns.size()) {
      throw EraseErrors.usage(
          "%s %s.".formatted(file, rows.isEmpty() ? "lists no row" : "names a column twice"),
          "Check the file.");
    }
    List<Entry> entries = new ArrayList<>();
    for (CsvRecord row : rows) {
      String place = "line " + row.getStartingLineNumber();
      if (!filled(row).equals(filled(header))) {
        throw EraseErrors.usage(
            "In %s, %s does not have exactly one value under each column.".formatted(file, place),
            "Fill it in, or remove the line. A value that holds the separator needs quotes.");
      }
      List<String> values = cells(row);
      // An unclosed quote takes in the following lines, whose rows would silently stay.
      if (values.stream().anyMatch(value -> value.lines().count() > 1)) {
        throw EraseErrors.usage(
            "In %s, a value on %s goes on over several lines.".formatted(file, place),
            "Close its quotes, or give that value to --match.");
      }
      entries.add(new Entry(place, values));
    }
    return new MatchList(columns, entries);
  }

  private static List<CsvRecord> rows(String text, char separator) {
    try (Stream<CsvRecord> rows =
        CsvReader.builder().fieldSeparator(separator).ofCsvRecord(text).stream()) {
      return rows.filter(row -> !filled(row).isEmpty()).toList();
    } catch (CsvParseException notCsv) {
      return List.of();
    }
  }

  private static List<String> names(CsvRecord row) {
    return cells(row).stream().map(BracketedNames::unquote).toList();
  }

  private static List<String> cells(CsvRecord row) {
    return filled(row).stream().map(cell -> trimmed(row.getField(cell))).toList();
  }

  private static List<Integer> filled(CsvRecord row) {
    return IntStream.range(0, row.getFieldCount())
        .filter(cell -> !trimmed(row.getField(cell)).isEmpty())
        .boxed()
        .toList();
  }

  /** Of no-break spaces too, which come with text that was copied from a web page. */
  private static String trimmed(String cell) {
    return cell.replaceAll("^[\\h\\v]+|[\\h\\v]+$", "");
  }
}
