package io.tailrace.simulator;

import io.tailrace.simulator.wire.Exchange;
import java.util.function.Consumer;

/** A fault as what it does on the wire. */
record ExchangeFault(Consumer<Exchange> effect) implements Fault {}
