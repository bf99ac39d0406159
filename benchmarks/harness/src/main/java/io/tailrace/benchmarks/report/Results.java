package io.tailrace.benchmarks.report;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A folder with the last result of each case. */
public final class Results {
  private static final ObjectMapper JSON =
      new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);

  private final Path folder;

  public Results(Path folder) {
    this.folder = folder;
  }

  public static String json(List<Result> results) throws IOException {
    return JSON.writeValueAsString(results);
  }

  public void save(Result result) throws IOException {
    Files.createDirectories(folder);
    JSON.writerWithDefaultPrettyPrinter().writeValue(file(result.name()).toFile(), result);
  }

  public Optional<Result> load(String name) throws IOException {
    return Files.exists(file(name))
        ? Optional.of(JSON.readValue(file(name).toFile(), Result.class))
        : Optional.empty();
  }

  private Path file(String name) {
    return folder.resolve(name + ".json");
  }
}
