package io.tailrace.core.model;

import java.util.Map;

/** Where alerts are posted. The URL and the headers are secrets. */
public record WebhookSpec(String url, Map<String, String> headers) {
  @Override
  public String toString() {
    return "webhook";
  }
}
