package io.tailrace.core.log;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A change row's place in its change table, from which a read can go on inside one commit. */
public record ChangeCursor(Lsn commit, @Nullable Integer commandId, Lsn sequence, int operation)
    implements Serializable {}
