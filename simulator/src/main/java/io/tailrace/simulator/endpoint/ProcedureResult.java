package io.tailrace.simulator.endpoint;

import java.util.List;

/** A call's return status and its output parameters in order. A failed call has no outputs. */
public record ProcedureResult(int status, List<Parameter> outputs) {}
