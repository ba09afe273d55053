package io.belfry.monitoring.prometheus;

import java.util.function.ToLongFunction;

/** A metric that every resource of one kind has, and the function that reads its value. */
record Column<R>(Family family, ToLongFunction<R> reader) {
    Column(String name, String help, ToLongFunction<R> reader) {
        this(new Family(name, help), reader);
    }
}
