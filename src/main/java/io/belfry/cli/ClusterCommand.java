package io.belfry.cli;

import io.belfry.api.admin.DescribeCluster;
import io.belfry.cli.client.Session;
import io.belfry.cluster.ClusterView;
import io.belfry.config.ClusterConfig;
import io.belfry.config.Config;
import io.belfry.model.Clock;
import io.belfry.model.SetupException;
import io.belfry.server.ClusterImport;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "cluster",
        description = "Shows a cluster, or moves one machine's data into a new one.",
        subcommands = {ClusterCommand.Status.class, ClusterCommand.Import.class})
final class ClusterCommand {

    @Command(
            name = "status",
            description = "Lists the nodes, their versions and their shards. Exit 1 unless every shard is served.")
    static final class Status extends AdminCommand {
        @Override
        int run(Session server) {
            ClusterView view = server.admin(DescribeCluster.OPERATION, new DescribeCluster.Request());
            options.print(view, () -> print(view));
            return view.shards().stream().allMatch(ClusterView.ShardView::serving) ? 0 : 1;
        }

        private static String upgradeNote(ClusterView view) {
            long newer = view.nodes().stream()
                    .filter(node -> !Objects.equals(node.version(), view.version()))
                    .count();
            if (newer == 0) {
                return "";
            }
            return newer < view.nodes().size()
                    ? " It stays there until every node runs a newer release."
                    : " It rises once no node has joined or gone for five minutes.";
        }

        private static void print(ClusterView view) {
            if (view.nodes().isEmpty()) {
                Terminal.line("This server is one machine, not a cluster.");
                return;
            }
            Terminal.line("The cluster works at version " + view.version() + "." + upgradeNote(view));
            Terminal.line("");
            Terminal.table(
                    List.of("NODE", "VERSION", "ANSWERS", "OWNS", "STANDS BY"),
                    view.nodes(),
                    node -> List.of(
                            node.address(),
                            node.version(),
                            node.answers() ? "yes" : "no",
                            node.owns(),
                            node.standsBy()));
            Terminal.line("");
            Terminal.table(
                    List.of("SHARD", "OWNER", "SERVING", "STANDBY", "LAG"),
                    view.shards(),
                    shard -> List.of(
                            shard.shard(),
                            shard.owner(),
                            shard.serving() ? "yes" : "no",
                            Objects.toString(shard.standby(), "none"),
                            Objects.toString(shard.standbyLag(), "")));
        }
    }

    @Command(
            name = "import",
            description =
                    "Copies a stopped server's messages and settings into a cluster that has never run. BELFRY_MASTER_KEY must be that server's.")
    static final class Import implements Callable<Integer> {
        @Option(
                names = "--data",
                paramLabel = "DIR",
                description = "The server's data folder. Default: ${DEFAULT-VALUE}.")
        Path data = Path.of("./belfry-data");

        @Option(names = "--config", paramLabel = "FILE", required = true, description = "A node's config file.")
        Path config = Path.of("");

        @Override
        public Integer call() {
            ClusterConfig cluster = Config.load(config, System::getenv).cluster();
            if (cluster == null) {
                throw new SetupException(config + " has no 'cluster' section.");
            }
            ClusterImport.run(data, cluster, System::getenv, Clock.SYSTEM, Terminal::note);
            Terminal.line(
                    "Done. Start the nodes, each with a new data folder. Do not start the old server again, or its messages are delivered twice.");
            return 0;
        }
    }
}
