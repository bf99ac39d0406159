package io.tailrace.spark;

import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.logging.log4j.core.config.Property;
import org.apache.logging.log4j.core.layout.PatternLayout;

/** Collects all that is logged while it is open. */
final class Logs extends AbstractAppender implements AutoCloseable {
  private final StringBuilder text = new StringBuilder();

  Logs() {
    super(
        "test",
        null,
        PatternLayout.newBuilder().withPattern("%p %m%n%ex").build(),
        false,
        Property.EMPTY_ARRAY);
    start();
    ((Logger) LogManager.getRootLogger()).addAppender(this);
  }

  void includeInfo() {
    Configurator.setRootLevel(Level.INFO);
  }

  synchronized String text() {
    return text.toString();
  }

  @Override
  public synchronized void append(LogEvent event) {
    text.append(getLayout().toSerializable(event));
  }

  @Override
  public void close() {
    Configurator.setRootLevel(Level.WARN);
    ((Logger) LogManager.getRootLogger()).removeAppender(this);
  }
}
