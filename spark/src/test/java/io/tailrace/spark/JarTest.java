package io.tailrace.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.xbean.asm9.ClassReader;
import org.apache.xbean.asm9.ClassWriter;
import org.apache.xbean.asm9.Opcodes;
import org.apache.xbean.asm9.commons.ClassRemapper;
import org.apache.xbean.asm9.commons.Remapper;
import org.junit.jupiter.api.Test;

class JarTest {
  @Test
  void noClassOfTheJarCanClashWithAnother() throws IOException {
    try (ZipFile jar = new ZipFile(StockSpark.JAR.toFile())) {
      List<String> classes =
          jar.stream().map(ZipEntry::getName).filter(name -> name.endsWith(".class")).toList();

      assertThat(classes)
          .contains("io/tailrace/shaded/com/microsoft/sqlserver/jdbc/SQLServerDriver.class");
      assertThat(
              classes.stream()
                  .filter(name -> !name.startsWith("io/tailrace/"))
                  .map(name -> name.replaceFirst("/[^/]*$", ""))
                  .distinct())
          .as("packages that spark/pom.xml neither relocates nor leaves out")
          .isEmpty();
    }
  }

  @Test
  void allThatOurClassesUseIsInTheJarOrInStockSpark() throws IOException {
    List<URL> path = new ArrayList<>();
    try (Stream<Path> stock = Files.list(StockSpark.HOME.resolve("jars"))) {
      for (Path jar : Stream.concat(Stream.of(StockSpark.JAR), stock).toList()) {
        path.add(jar.toUri().toURL());
      }
    }
    Set<String> used = new TreeSet<>();
    try (ZipFile jar = new ZipFile(StockSpark.JAR.toFile());
        URLClassLoader loader =
            new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      for (ZipEntry entry :
          jar.stream()
              .filter(entry -> entry.getName().matches("io/tailrace/(?!shaded/).*\\.class"))
              .toList()) {
        new ClassReader(jar.getInputStream(entry))
            .accept(
                new ClassRemapper(
                    new ClassWriter(0),
                    new Remapper(Opcodes.ASM9) {
                      @Override
                      public String map(String name) {
                        used.add(name);
                        return name;
                      }
                    }),
                0);
      }

      assertThat(used)
          .contains("org/apache/spark/SparkContext")
          .filteredOn(name -> loader.getResource(name + ".class") == null)
          .isEmpty();
    }
  }
}
