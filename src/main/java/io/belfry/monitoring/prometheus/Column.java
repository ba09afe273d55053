package io.belfry.monitoring.prometheus;

import java.util.function.ToLongFunction;

/** A metric that each resource of a kind has. */
record Column<R>(Family family, ToLongFunction<R> reader) {
    Column(String name, String help, ToLongFunction<R> reader) {
        this(new Family(name, help), reader);
    }
}
