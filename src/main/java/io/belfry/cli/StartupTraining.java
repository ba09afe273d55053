package io.belfry.cli;

import io.belfry.cli.bench.BenchPlan;
import io.belfry.cli.bench.BenchPlan.Workload;
import io.belfry.cli.bench.Benchmark;
import io.belfry.cli.client.ClientProfile;
import io.belfry.common.wire.ClientCodec;
import io.belfry.config.Config;
import io.belfry.model.Clock;
import io.belfry.server.Server;
import io.belfry.server.ServerOptions;
import io.belfry.storage.RocksLibrary;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Starts a server in the given folder and sends a few messages through it. The launcher runs this once for each jar
 * and JVM, to record the classes that a start needs; with those archived, the server is ready in well under half the
 * time. It leaves RocksDB's library in the folder, so that no start has to unpack that again.
 */
public final class StartupTraining {
    private StartupTraining() {}

    public static void main(String[] arguments) throws IOException {
        RocksLibrary.unpackTo(Path.of(arguments[0]));
        Path data = Path.of(arguments[0], "data");
        Main.commandLine(name -> null).parseArgs("serve", "--port", "0", "--data", data.toString(), "--dev");
        Map<String, String> environment = Map.of(
                "AWS_SHARED_CREDENTIALS_FILE", data.resolve("credentials").toString(), "HOME", data.toString());
        var options = new ServerOptions(
                "127.0.0.1",
                0,
                data,
                false,
                ServerOptions.Mode.PRODUCTION,
                Config.DEFAULT,
                Clock.SYSTEM,
                environment::get);
        try (Server server = Server.start(options)) {
            ClientProfile profile = ClientProfile.find(server.url(), null, environment::get);
            Vertx vertx = Vertx.vertx();
            for (Workload workload : List.of(Workload.FIFO, Workload.FILTER, Workload.ENVELOPE)) {
                BenchPlan plan = new BenchPlan(
                        workload, 2, 1024, true, 1, 1, 2, Duration.ZERO, Duration.ZERO, 5, ClientCodec.JSON, false);
                Benchmark.run(vertx, profile, plan, line -> {}).await();
            }
            vertx.close().await();
        }
    }
}
