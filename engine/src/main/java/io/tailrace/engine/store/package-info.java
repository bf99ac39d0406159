/** The tasks that load and save what is stored. They run in the coordinator's process. */
package io.tailrace.engine.store;
