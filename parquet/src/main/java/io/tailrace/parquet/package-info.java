/**
 * Parquet files, a page at a time. parquet-java supplies the file's structures and the encodings;
 * its record layer is left out, because that costs an object per value and starts Hadoop.
 */
package io.tailrace.parquet;
