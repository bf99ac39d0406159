package io.tailrace.pipeline.file;

import io.tailrace.core.model.AddedColumns;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.model.TableConfiguration;

/** Reads {@code metadata_columns} and {@code soft_deletes}. */
final class AddedColumnSettings {
  private AddedColumnSettings() {}

  static AddedColumns over(Section section, AddedColumns outer) {
    return new AddedColumns(
        section.find("metadata_columns").map(Setting::flag).orElse(outer.metadata()),
        section.find("soft_deletes").map(Setting::flag).orElse(outer.softDeletes()));
  }

  /** Judges an item once all levels are laid over each other. */
  static void requireMeaning(Setting item, TableConfiguration configuration) {
    if (configuration.added().softDeletes() && configuration.scdType() != ScdType.SCD_TYPE_1) {
      throw item.place()
          .error(
              "soft_deletes has no meaning for %s, which keeps deleted rows anyway."
                  .formatted(configuration.scdType()),
              "Set soft_deletes: false in this item's table_configuration.");
    }
  }
}
