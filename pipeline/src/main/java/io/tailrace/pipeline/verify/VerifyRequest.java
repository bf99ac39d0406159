package io.tailrace.pipeline.verify;

import java.time.Duration;
import java.util.List;

/**
 * What to verify.
 *
 * @param tables source tables as {@code SCHEMA.TABLE}; empty for all
 * @param settle the longest wait for capture to pass a scan that showed differences
 */
public record VerifyRequest(List<String> tables, Duration settle, boolean repair) {}
