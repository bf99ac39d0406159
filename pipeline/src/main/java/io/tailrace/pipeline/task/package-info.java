/** The seam between the driver, which plans and commits, and the engines that run its tasks. */
package io.tailrace.pipeline.task;
