package io.tailrace.pipeline.update;

import io.tailrace.core.log.RangePlanner;
import io.tailrace.core.spi.ChangeRead;
import io.tailrace.pipeline.work.Allowance;
import io.tailrace.pipeline.work.ExtractTask;
import io.tailrace.pipeline.work.Extraction;
import io.tailrace.pipeline.work.Step;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Extracts and applies the flows' work in waves of tasks, and commits or stages it between them.
 */
record Waves(Context context, Commits commits, Runnable onProgress) {
  /** Results wait in the driver's memory until their wave ends, so a wave is bounded. */
  private static final int LEAST_WAVE_STEPS = 32;

  /** Small ranges share a round trip, up to the size at which a batch would be split anyway. */
  private static final long SHARED_ROWS = 2 * RangePlanner.FLOOR_ROWS;

  private record Read(Flow flow, Extraction.Pending pending) {}

  /** Runs waves until these flows have nothing more to do, or the time has passed after one. */
  void advance(List<Flow> flows, Duration time) {
    Duration deadline = context.clock().ticks().plus(time);
    boolean inTime = true;
    for (Wave wave = next(flows); wave.size() > 0 && inTime; wave = next(flows)) {
      wave.run();
      commits.stage(flows, context.tuning().stageAfter());
      onProgress.run();
      inTime = context.clock().ticks().compareTo(deadline) < 0;
    }
  }

  /** The next steps. Work that has none left is committed on the way. */
  private Wave next(List<Flow> flows) {
    Allowance allowance = context.allowance();
    List<Flow> ready = flows.stream().filter(Flow::canWork).toList();
    Wave wave = new Wave(context);
    // Changes first: they are what cleanup can take away.
    addReads(wave, ready, allowance);
    for (Flow flow : ready) {
      context.budget().cancellation().check();
      Job job = flow.job.orElseThrow();
      if (job.mayApply() && wave.size() < Math.max(LEAST_WAVE_STEPS, allowance.applySteps())) {
        context
            .faults()
            .guard(
                flow,
                () ->
                    commits
                        .applyOrCommit(flow, allowance)
                        .forEach(step -> wave.add(step, List.of(flow))));
      }
    }
    return wave;
  }

  private void addReads(Wave wave, List<Flow> flows, Allowance allowance) {
    List<Read> reads = new ArrayList<>();
    for (Flow flow : flows) {
      flow.work()
          .orElseThrow()
          .pendingReads(flow.table(), allowance)
          .forEach(pending -> reads.add(new Read(flow, pending)));
    }
    long inlineBytes = allowance.inlineBytesEach(reads.size());
    List<Read> shared = new ArrayList<>();
    long sharedRows = 0;
    for (Read read : reads) {
      long expectedRows = read.pending().expectedRows();
      if (expectedRows >= SHARED_ROWS) {
        addRoundTrip(wave, List.of(read), inlineBytes);
        continue;
      }
      if (sharedRows + expectedRows >= SHARED_ROWS) {
        addRoundTrip(wave, List.copyOf(shared), inlineBytes);
        shared.clear();
        sharedRows = 0;
      }
      shared.add(read);
      sharedRows += expectedRows;
    }
    if (!shared.isEmpty()) {
      addRoundTrip(wave, shared, inlineBytes);
    }
  }

  private void addRoundTrip(Wave wave, List<Read> reads, long inlineBytes) {
    wave.add(
        new Step<>(
            new ExtractTask(
                reads.stream().map(read -> read.pending().part()).toList(), inlineBytes),
            (extracted, took) -> {
              for (int i = 0; i < reads.size(); i++) {
                take(reads.get(i), extracted, i, took);
              }
            }),
        reads.stream().map(Read::flow).toList());
  }

  private void take(Read read, ExtractTask.Extracted extracted, int index, Duration took) {
    Flow flow = read.flow();
    // Another range of the same work may have failed already, and that is dealt with.
    if (flow.job.isPresent()) {
      context
          .faults()
          .guard(
              flow,
              () -> {
                ChangeRead.Result result = extracted.reads().get(index);
                read.pending().taker().take(result, extracted.runs().get(index), took);
                flow.job.get().unstagedProgress = true;
                flow.rows += result.rows();
              });
    }
  }
}
