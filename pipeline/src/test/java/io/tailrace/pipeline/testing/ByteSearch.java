package io.tailrace.pipeline.testing;

import io.tailrace.core.spi.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** Looks for a text in every byte under a storage. Only uncompressed tables show it. */
public final class ByteSearch {
  public static final String UNCOMPRESSED = "delta.parquet.compression.codec: uncompressed";

  private ByteSearch() {}

  /** The files that hold it in any form in which Tailrace writes values, keys and bounds. */
  public static List<String> filesWith(Storage storage, String text) {
    try {
      return filesWith(storage, "", forms(text));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** The same for a folder, with the files that a storage does not list. */
  public static List<String> filesWith(Path folder, String text) {
    try (Stream<Path> paths = Files.walk(folder)) {
      List<String> found = new ArrayList<>();
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        // Closing a lock file would drop this process's lock on it.
        if (Files.size(file) > 0 && holds(Files.readAllBytes(file), forms(text))) {
          found.add(folder.relativize(file).toString());
        }
      }
      return found;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static List<String> filesWith(Storage storage, String folder, List<String> forms)
      throws IOException {
    List<String> found = new ArrayList<>();
    for (Storage.Entry entry : storage.list(folder)) {
      if (entry.folder()) {
        found.addAll(filesWith(storage, entry.path(), forms));
      } else if (storage.read(entry.path()).filter(bytes -> holds(bytes, forms)).isPresent()) {
        found.add(entry.path());
      }
    }
    return found;
  }

  private static boolean holds(byte[] content, List<String> forms) {
    return forms.stream().anyMatch(new String(content, StandardCharsets.ISO_8859_1)::contains);
  }

  private static List<String> forms(String text) {
    List<String> forms = new ArrayList<>();
    for (byte[] bytes :
        List.of(text.getBytes(StandardCharsets.UTF_8), text.getBytes(StandardCharsets.UTF_16LE))) {
      forms.add(new String(bytes, StandardCharsets.ISO_8859_1));
      forms.add(HexFormat.of().formatHex(bytes));
      forms.add(HexFormat.of().withUpperCase().formatHex(bytes));
      // Base64 spells a text in three ways, by where it starts.
      for (int from = 0; from < 3; from++) {
        int to = from + (bytes.length - from) / 3 * 3;
        forms.add(Base64.getEncoder().encodeToString(Arrays.copyOfRange(bytes, from, to)));
      }
    }
    return forms;
  }
}
