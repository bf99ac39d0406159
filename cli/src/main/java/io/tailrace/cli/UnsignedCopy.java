package io.tailrace.cli;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Checks a signed jar once, and copies it without the signature. Java archives no class of a signed
 * jar and checks it on every start, which for the JDBC driver is a quarter of a short run.
 */
public final class UnsignedCopy {
  private static final Pattern SIGNATURE = Pattern.compile("META-INF/[^/]+\\.(SF|RSA|DSA|EC)");

  private UnsignedCopy() {}

  /** Takes the jar and its copy. An entry that does not match the signature fails it. */
  public static void main(String[] arguments) throws IOException {
    try (JarFile jar = new JarFile(arguments[0], true);
        ZipOutputStream copy = new ZipOutputStream(Files.newOutputStream(Path.of(arguments[1])))) {
      for (JarEntry entry : jar.stream().toList()) {
        if (!SIGNATURE.matcher(entry.getName()).matches()) {
          copy.putNextEntry(new ZipEntry(entry.getName()));
          try (InputStream content = jar.getInputStream(entry)) {
            content.transferTo(copy);
          }
        }
      }
    }
  }
}
