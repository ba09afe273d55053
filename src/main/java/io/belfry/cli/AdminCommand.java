package io.belfry.cli;

import io.belfry.cli.client.Session;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;

/** A command that works through a server's admin API. */
abstract class AdminCommand implements Callable<Integer> {
    @Mixin
    ClientOptions options = new ClientOptions();

    /** Returns the exit code. */
    abstract int run(Session server) throws InterruptedException;

    @Override
    public final Integer call() throws InterruptedException {
        try (Session server = options.connect()) {
            return run(server);
        }
    }
}
