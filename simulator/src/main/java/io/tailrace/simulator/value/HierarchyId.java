package io.tailrace.simulator.value;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A path such as /1/2.5/. Each level is a list of numbers. Its bytes sort depth first. */
public record HierarchyId(List<List<Long>> levels) {
  /** The bits of the numbers from {@code lowest} up. Each x is a bit of the distance from it. */
  private record Code(long lowest, String bits) {
    long width() {
      return bits.chars().filter(bit -> bit == 'x').count();
    }

    boolean holds(long number) {
      return number >= lowest && number < lowest + (1L << width());
    }
  }

  private static final String BITS_12 = "xxxxx0xxx0x1xxx";
  private static final String BITS_32 = "x".repeat(19) + "0xxxxxx0xxx0x1xxx";
  private static final String BITS_48 = "x".repeat(14) + "0xx" + BITS_32;
  private static final List<Code> CODES =
      List.of(
          new Code(-281479271682120L, "000100" + BITS_48),
          new Code(-4294971464L, "000101" + BITS_32),
          new Code(-4168, "000110" + BITS_12),
          new Code(-72, "0010xx0x1xxx"),
          new Code(-8, "00111xxx"),
          new Code(0, "01xx"),
          new Code(4, "100xx"),
          new Code(8, "101xxx"),
          new Code(16, "110xx0x1xxx"),
          new Code(80, "1110xxx0xxx0x1xxx"),
          new Code(1104, "11110" + BITS_12),
          new Code(5200, "111110" + BITS_32),
          new Code(4294972496L, "111111" + BITS_48));
  private static final Pattern LEVEL = Pattern.compile("-?\\d{1,15}(\\.-?\\d{1,15})*");

  public static HierarchyId parse(String text) {
    String[] parts = text.split("/", -1);
    if (parts.length < 2 || !parts[0].isEmpty() || !parts[parts.length - 1].isEmpty()) {
      throw invalid("'" + text + "' is not a valid path");
    }
    List<List<Long>> levels = new ArrayList<>();
    for (int i = 1; i < parts.length - 1; i++) {
      if (!LEVEL.matcher(parts[i]).matches()) {
        throw invalid("'" + text + "' is not a valid path");
      }
      levels.add(Arrays.stream(parts[i].split("\\.", -1)).map(Long::valueOf).toList());
    }
    return new HierarchyId(levels);
  }

  public static HierarchyId read(byte[] bytes) {
    // The leading one keeps the leading zeros.
    String bits = new BigInteger(1, bytes).setBit(bytes.length * 8).toString(2);
    List<List<Long>> levels = new ArrayList<>();
    List<Long> level = new ArrayList<>();
    int position = 1;
    while (bits.indexOf('1', position) >= 0) {
      int start = position;
      Code code =
          CODES.stream()
              .filter(
                  c ->
                      start + c.bits().length() < bits.length()
                          && bits.regionMatches(start, c.bits(), 0, c.bits().indexOf('x')))
              .findFirst()
              .orElseThrow(() -> invalid("the bytes are not a path"));
      long distance = 0;
      for (int i = 0; i < code.bits().length(); i++, position++) {
        if (code.bits().charAt(i) == 'x') {
          distance = distance * 2 + (bits.charAt(position) - '0');
        }
      }
      boolean last = bits.charAt(position++) == '1';
      level.add(code.lowest() + distance - (last ? 0 : 1));
      if (last) {
        levels.add(level);
        level = new ArrayList<>();
      }
    }
    if (!level.isEmpty()) {
      throw invalid("the bytes are not a path");
    }
    return new HierarchyId(levels);
  }

  public byte[] bytes() {
    StringBuilder bits = new StringBuilder();
    for (List<Long> level : levels) {
      for (int i = 0; i < level.size(); i++) {
        // A number before a dot is stored one higher, which sorts /1.5/ between /1/ and /2/.
        boolean last = i == level.size() - 1;
        append(bits, level.get(i) + (last ? 0 : 1));
        bits.append(last ? '1' : '0');
      }
    }
    byte[] bytes = new byte[(bits.length() + 7) / 8];
    if (bytes.length > SqlType.HIERARCHYID.length()) {
      throw invalid("the path is too long");
    }
    for (int i = 0; i < bits.length(); i++) {
      bytes[i / 8] |= (byte) ((bits.charAt(i) - '0') << (7 - i % 8));
    }
    return bytes;
  }

  private static void append(StringBuilder bits, long number) {
    Code code =
        CODES.stream()
            .filter(c -> c.holds(number))
            .findFirst()
            .orElseThrow(() -> invalid(number + " is out of range"));
    long remaining = code.width();
    for (int i = 0; i < code.bits().length(); i++) {
      char bit = code.bits().charAt(i);
      bits.append(bit == 'x' ? ((number - code.lowest()) >> --remaining) & 1 : bit - '0');
    }
  }

  /** The error of any hierarchyid method. */
  public static SqlError invalid(String reason) {
    return new SqlError(
        6522,
        16,
        2,
        "A .NET Framework error occurred during execution of user-defined routine or aggregate \"hierarchyid\": "
            + reason
            + ".");
  }

  @Override
  public String toString() {
    return levels.stream()
        .map(level -> level.stream().map(String::valueOf).collect(Collectors.joining(".", "", "/")))
        .collect(Collectors.joining("", "/", ""));
  }
}
