package io.tailrace.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/** Prints each event of the embedded engine as a line of JSON, until standard input closes. */
public final class PrintEvents {
  private PrintEvents() {}

  /** The one argument is the engine's properties file. */
  public static void main(String[] arguments) throws IOException {
    Properties properties = new Properties();
    try (Reader reader = Files.newBufferedReader(Path.of(arguments[0]))) {
      properties.load(reader);
    }
    PrintStream out = new PrintStream(System.out, true, UTF_8);
    DebeziumEngine<ChangeEvent<String, String>> engine =
        DebeziumEngine.create(Json.class)
            .using(properties)
            .notifying(event -> out.println(event.value()))
            .using(
                (succeeded, message, failure) -> {
                  if (!succeeded) {
                    System.err.println("ERROR " + message);
                    Runtime.getRuntime().halt(1);
                  }
                })
            .build();
    Thread running = new Thread(engine, "debezium");
    running.start();
    try (engine) {
      System.in.transferTo(OutputStream.nullOutputStream());
    }
  }
}
