/** S3 and Azure Data Lake Storage, through Hadoop's file systems. */
package io.tailrace.storage.object;
