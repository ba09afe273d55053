package io.belfry.cli;

import io.belfry.api.sigv4.AccessKey;
import io.belfry.cli.client.ClientProfile;
import io.belfry.config.Config;
import io.belfry.model.Caller;
import io.belfry.model.Clock;
import io.belfry.server.Server;
import io.belfry.server.ServerOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(
        name = "demo",
        description = {
            "Shows a fan-out, an outage and its recovery.",
            "It runs a temporary server for about 15 seconds, and leaves nothing behind."
        })
final class DemoCommand implements Callable<Integer> {
    @Override
    public Integer call() throws IOException, InterruptedException {
        // The demo describes the failures itself, so hide the server's warnings. This must run before any logger is
        // created.
        System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "error");
        AccessKey accessKey = AccessKey.generate(Caller.DEFAULT_ACCOUNT);
        Map<String, String> rootAccessKey = Map.of(
                "BELFRY_ROOT_ACCESS_KEY_ID", accessKey.id(), "BELFRY_ROOT_SECRET_ACCESS_KEY", accessKey.secret());
        // An in-memory server that is given its root access key writes no files, so an interruption leaves nothing
        // behind.
        Path nowhere = Path.of(System.getProperty("java.io.tmpdir"), "belfry-demo-" + accessKey.id());
        try (Server server = Server.start(new ServerOptions(
                "127.0.0.1",
                0,
                nowhere,
                true,
                ServerOptions.Mode.PRODUCTION,
                Config.DEFAULT,
                Clock.SYSTEM,
                rootAccessKey::get))) {
            // This environment keeps the user's own AWS settings out of the demo.
            Map<String, String> environment = Map.of(
                    "HOME",
                    nowhere.toString(),
                    "AWS_ENDPOINT_URL",
                    server.url(),
                    "AWS_ACCESS_KEY_ID",
                    accessKey.id(),
                    "AWS_SECRET_ACCESS_KEY",
                    accessKey.secret());
            try (DemoShop shop = new DemoShop(ClientProfile.find(null, null, environment::get))) {
                new DemoStory(shop, environment).tell(server.url());
            }
        }
        return 0;
    }
}
