package io.tailrace.core.select;

import io.tailrace.core.model.TableName;

/** A table that the login can see, whether or not CDC tracks it. */
public record VisibleTable(TableName name, int objectId, boolean tracked) {}
