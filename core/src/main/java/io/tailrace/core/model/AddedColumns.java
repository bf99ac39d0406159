package io.tailrace.core.model;

import java.io.Serializable;

/**
 * The columns that a table gets on request, beside those of its mode.
 *
 * @param metadata {@code metadata_columns}
 * @param softDeletes {@code soft_deletes}
 */
public record AddedColumns(boolean metadata, boolean softDeletes) implements Serializable {
  public static final AddedColumns NONE = new AddedColumns(false, false);

  /** As the pipeline file spells them. */
  @Override
  public String toString() {
    return "metadata_columns: %s and soft_deletes: %s".formatted(metadata, softDeletes);
  }
}
