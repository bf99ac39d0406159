package io.tailrace.debezium;

import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.RecordChangeEvent;
import io.debezium.engine.format.ChangeEventFormat;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.connect.source.SourceRecord;

/** Only counts the embedded engine's events, which no converter has touched. */
public final class DiscardEvents {
  private DiscardEvents() {}

  /** Takes the engine's properties file and how many events to wait for. Prints how many came. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    Properties properties = new Properties();
    try (Reader reader = Files.newBufferedReader(Path.of(arguments[0]))) {
      properties.load(reader);
    }
    long expected = Long.parseLong(arguments[1]);
    AtomicLong count = new AtomicLong();
    CountDownLatch done = new CountDownLatch(1);
    DebeziumEngine<RecordChangeEvent<SourceRecord>> engine =
        DebeziumEngine.create(ChangeEventFormat.of(Connect.class))
            .using(properties)
            .notifying(
                (events, committer) -> {
                  if (!events.isEmpty()) {
                    committer.markProcessed(events.get(events.size() - 1));
                  }
                  committer.markBatchFinished();
                  if (count.addAndGet(events.size()) >= expected) {
                    done.countDown();
                  }
                })
            .using(
                (succeeded, message, failure) -> {
                  if (!succeeded) {
                    System.err.println("ERROR " + message);
                    Runtime.getRuntime().halt(1);
                  }
                })
            .build();
    new Thread(engine, "debezium").start();
    try (engine) {
      done.await();
    }
    System.out.println(count.get());
    System.exit(0);
  }
}
