/** What an update is given from outside: time, storage, a runner of tasks and a way to stop it. */
package io.tailrace.core.seam;
