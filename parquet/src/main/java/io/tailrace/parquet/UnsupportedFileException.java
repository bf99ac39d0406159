package io.tailrace.parquet;

import java.io.IOException;

/** A file is whole, but written in a way that cannot be read here. */
public final class UnsupportedFileException extends IOException {
  private static final long serialVersionUID = 1L;

  private final String neededSetting;

  UnsupportedFileException(String problem, String neededSetting) {
    super(problem);
    this.neededSetting = neededSetting;
  }

  /** How Spark must be set to write a file that can be read. */
  public String neededSetting() {
    return neededSetting;
  }
}
