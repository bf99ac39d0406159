package io.tailrace.pipeline.work;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.tailrace.core.apply.ApplyPlan;
import io.tailrace.core.apply.Merge;
import io.tailrace.core.apply.Overlap;
import io.tailrace.core.apply.RowKind;
import io.tailrace.core.log.LsnRange;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.model.TableName;
import io.tailrace.core.schema.Reshape;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.schema.TableLayout;
import io.tailrace.core.spi.DataFile;
import io.tailrace.core.spi.RowSet;
import io.tailrace.core.spi.Storage;
import io.tailrace.core.spi.TableChange;
import io.tailrace.delta.DeltaSchema;
import io.tailrace.delta.DeltaSnapshot;
import io.tailrace.pipeline.run.Run;
import io.tailrace.pipeline.state.Json;
import io.tailrace.pipeline.state.TableState;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that goes into one Delta commit: perhaps a snapshot, some ranges of changes, and the rewrite
 * that applies them. Its fields are the stored form of staged work.
 */
public final class Work {
  private final int formatVersion;

  /** The commit of ours that the work builds on; null if the table does not exist yet. */
  private final @Nullable String baseCommitId;

  /** The state that the commit will record. Its position is how far changes are planned. */
  private TableState target;

  private final Position from;
  private final @Nullable Position snapshotStart;
  private final @Nullable Scan scan;
  private final Extraction extraction;
  private final List<String> filesToCompact;
  private @Nullable Rewrite rewrite;

  @JsonCreator
  private Work(
      @JsonProperty("format_version") int formatVersion,
      @JsonProperty("base_commit_id") @Nullable String baseCommitId,
      @JsonProperty("target") TableState target,
      @JsonProperty("from") Position from,
      @JsonProperty("snapshot_start") @Nullable Position snapshotStart,
      @JsonProperty("scan") @Nullable Scan scan,
      @JsonProperty("extraction") Extraction extraction,
      @JsonProperty("files_to_compact") List<String> filesToCompact) {
    this.formatVersion = formatVersion;
    this.baseCommitId = baseCommitId;
    this.target = target;
    this.from = from;
    this.snapshotStart = snapshotStart;
    this.scan = scan;
    this.extraction = extraction;
    this.filesToCompact = filesToCompact;
  }

  /** The table that work is applied to. */
  public record Table(
      TableName source,
      String folder,
      String stagingFolder,
      Optional<DeltaSnapshot> delta,
      Optional<TableState> stored,
      Map<String, String> properties) {}

  /** Work that takes a table to a new state, by the changes that are then added, if any. */
  public static Work change(TableState base, TableState target) {
    return compaction(base, target, List.of());
  }

  public static Work compaction(TableState base, TableState target, List<DataFile> files) {
    return new Work(
        Json.FORMAT_VERSION,
        base.commitId(),
        target,
        target.position(),
        null,
        null,
        new Extraction(),
        files.stream().map(DataFile::path).toList());
  }

  /** A snapshot at one commit, with the changes from the target's position on. */
  public static Work snapshot(
      Optional<TableState> base, TableState target, Position start, List<SourceColumn> chunkKey) {
    return new Work(
        Json.FORMAT_VERSION,
        base.map(TableState::commitId).orElse(null),
        target,
        target.position(),
        start,
        new Scan(chunkKey),
        new Extraction(),
        List.of());
  }

  /** Work that puts some keys right, at the target's position. It is never staged. */
  public static Work repair(TableState base, TableState target, List<Run> repairs) {
    Work work = change(base, target);
    work.extraction.addRepairs(repairs, target.position());
    return work;
  }

  public boolean buildsOn(Optional<TableState> stored) {
    return formatVersion == Json.FORMAT_VERSION
        && stored.map(TableState::commitId).equals(Optional.ofNullable(baseCommitId));
  }

  public TableState target() {
    return target;
  }

  public Position from() {
    return from;
  }

  public Optional<Scan> scan() {
    return Optional.ofNullable(scan);
  }

  public Extraction extraction() {
    return extraction;
  }

  public boolean isCompaction() {
    return !filesToCompact.isEmpty();
  }

  /** Whether it is a snapshot that still gathers the changes made while it is read. */
  public boolean takesChanges() {
    return scan != null && rewrite == null;
  }

  /** Moves its position on, by these ranges; there are none if the table had no changes. */
  public void extend(Position through, List<LsnRange> ranges, long expectedRowsEach) {
    ranges.forEach(range -> extraction.add(range, expectedRowsEach));
    target = target.at(through, target.overlap());
  }

  public boolean isScanned() {
    return scan == null || scan.isDone(target.layout());
  }

  /** Whether all that its commit needs has been read from the source. */
  public boolean isRead() {
    return isScanned() && extraction.isDone();
  }

  /** Whether a snapshot has all its chunks, and changes planned at least up to its own LSN. */
  public boolean isReadyToSeal() {
    return isScanned() && (snapshotStart == null || !snapshotStart.isAfter(target.position()));
  }

  public boolean isApplying() {
    return rewrite != null;
  }

  public boolean isApplied() {
    return rewrite != null && rewrite.isDone();
  }

  public List<Extraction.Pending> pendingReads(Table table, Allowance allowance) {
    return extraction.pending(table.source(), target, table.stagingFolder(), allowance);
  }

  public List<Step<?>> scanSteps(Scan.Subject subject, Table table, Allowance allowance) {
    return scan == null || isScanned()
        ? List.of()
        : scan.steps(subject, target.layout(), table.stagingFolder(), allowance);
  }

  /**
   * The next steps of applying; none once it can commit. Another table version or other properties
   * start it over.
   */
  public List<Step<?>> applySteps(Table table, Allowance allowance) {
    Rewrite.Inputs inputs = inputs(table);
    long version = table.delta().map(DeltaSnapshot::version).orElse(-1L);
    if (rewrite == null
        || rewrite.baseVersion != version
        || !rewrite.properties.equals(table.properties())) {
      Rewrite fresh = new Rewrite();
      fresh.baseVersion = version;
      fresh.properties = table.properties();
      table.delta().ifPresent(delta -> chooseFiles(fresh, delta, inputs));
      rewrite = fresh;
    }
    return rewrite.steps(inputs, allowance);
  }

  /** The reads under way were cut off by the cap, so the next ones must be smaller. */
  public void interrupted() {
    scan().ifPresent(Scan::interrupted);
    extraction.interrupted();
  }

  /** The rows that were written anew only because they share a file with a changed one. */
  public long rowsCopied() {
    return rewrite == null || scan != null ? 0 : rewrite.copiedRows;
  }

  public Merge.Counts counts() {
    return rewrite == null ? Merge.Counts.NONE : rewrite.counts;
  }

  /** Commits the applied work. Empty if another writer took that version of the table. */
  public Optional<DeltaSnapshot> commit(Table table, Storage storage) throws IOException {
    Rewrite done = Objects.requireNonNull(rewrite, "only applied work commits");
    if (done.staged) {
      for (DataFile file : done.written) {
        publish(file, table, storage);
      }
    }
    Map<DataFile, RowSet> hidden = new HashMap<>();
    done.hidden.forEach(part -> hidden.put(part.file(), RowSet.fromBytes(part.rows())));
    TableState reached = target.at(target.position(), overlap());
    TableState state =
        reached.isSettlingAt(reached.position()) ? reached : reached.at(reached.position(), null);
    boolean merges =
        scan == null && !extraction.ranges.isEmpty() && !state.layout().identity().isEmpty();
    return DeltaSnapshot.commit(
        storage,
        table.folder(),
        table.delta(),
        new TableChange(
            format(table),
            done.written,
            done.removed,
            hidden,
            Json.writeStored(state),
            !isCompaction(),
            isCompaction() ? "OPTIMIZE" : merges ? "MERGE" : "WRITE"));
  }

  /** Every list of runs, for staging to move into files. */
  List<List<Run>> runLists() {
    List<List<Run>> lists = new ArrayList<>();
    scan().ifPresent(snapshot -> lists.add(snapshot.runs));
    extraction.ranges.forEach(range -> lists.add(range.runs));
    if (rewrite != null) {
      lists.addAll(rewrite.runLists());
    }
    return lists;
  }

  /** The data files that it has written to staging. */
  List<DataFile> stagedFiles() {
    return rewrite != null && rewrite.staged ? rewrite.written : List.of();
  }

  /** Forgets a file written straight into the table, which a vacuum may remove before it counts. */
  Work resumed() {
    if (rewrite != null && !rewrite.staged && !rewrite.written.isEmpty()) {
      rewrite = null;
    }
    return this;
  }

  private static void publish(DataFile file, Table table, Storage storage) throws IOException {
    String staged = table.stagingFolder() + "/" + file.path();
    try {
      // Never deleted first: a rival that took up the same work may have committed this file.
      storage.copy(staged, table.folder() + "/" + file.path());
    } catch (NoSuchFileException missing) {
      throw Run.damaged(staged);
    }
  }

  private void chooseFiles(Rewrite fresh, DeltaSnapshot table, Rewrite.Inputs inputs) {
    TableLayout layout = target.layout();
    if (scan != null && layout.scdType() == ScdType.SCD_TYPE_1) {
      fresh.removed.addAll(table.files());
    } else if (inputs.reshape().rewritesFiles()
        || (scan != null && layout.scdType() == ScdType.SCD_TYPE_2)) {
      fresh.liftWhole(table.files());
    } else if (isCompaction()) {
      Set<String> chosen = Set.copyOf(filesToCompact);
      fresh.liftWhole(table.files().stream().filter(file -> chosen.contains(file.path())).toList());
    } else if (!layout.identity().isEmpty()
        && !inputs.changes().isEmpty()
        && (layout.hasKey() || extraction.removals > 0)) {
      fresh.liftChanged(table, inputs);
    }
  }

  private Rewrite.Inputs inputs(Table table) {
    TableLayout layout = target.layout();
    return new Rewrite.Inputs(
        new ApplyPlan(table.source(), target.instance().name(), layout, placement(), scan != null),
        table.folder(),
        table.stagingFolder(),
        table.delta(),
        format(table),
        Reshape.between(table.stored().map(TableState::layout).orElse(layout), layout),
        scan == null ? List.of() : scan.runs,
        extraction.runs(),
        extraction.earliestMicros);
  }

  /** A repair is placed in history as a snapshot is, even if it leaves nothing to settle. */
  private @Nullable Overlap placement() {
    boolean repairs = extraction.runs().stream().anyMatch(run -> run.kind() == RowKind.REPAIR);
    return repairs && overlap() == null ? new Overlap(from, from.time(), null) : overlap();
  }

  public @Nullable Overlap overlap() {
    return scan != null && snapshotStart != null ? scan.overlap(snapshotStart) : target.overlap();
  }

  private DeltaSchema format(Table table) {
    return DeltaSchema.of(
        table.delta().map(DeltaSnapshot::schema), target.layout().fields(), table.properties());
  }
}
