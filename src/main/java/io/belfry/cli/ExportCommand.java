package io.belfry.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.api.Grant;
import io.belfry.cli.client.AccountScan;
import io.belfry.cli.client.AwsClient;
import io.belfry.cli.client.ClientProfile;
import io.belfry.cli.client.Export;
import io.belfry.cli.client.Session;
import io.belfry.cli.client.YamlWriter;
import io.belfry.model.SetupException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "export",
        sortOptions = false,
        description = {
            "Prints an account's topics, subscriptions and queues as a config file.",
            "It only reads, through the SNS and SQS APIs, so it works on any server that has them.",
            "Here --region may list several, with commas."
        },
        footer = {"  belfry export > belfry.yaml", "  belfry export --endpoint-url http://127.0.0.1:9324 --only queues"
        })
final class ExportCommand implements Runnable {

    @Mixin
    ClientOptions options = new ClientOptions();

    @Option(
            names = "--sns-endpoint-url",
            paramLabel = "URL",
            description = "Where SNS has a host of its own. {region} stands for the region.")
    @Nullable
    String snsEndpoint;

    @Option(names = "--sqs-endpoint-url", paramLabel = "URL", description = "The same for SQS.")
    @Nullable
    String sqsEndpoint;

    @Option(names = "--only", paramLabel = "topics|queues", description = "Read only one of the two services.")
    @Nullable
    String only;

    @Option(
            names = "--as-account",
            paramLabel = "ID",
            description = "Move the resources to this account, such as 000000000000, in every ARN and policy.")
    @Nullable
    String account;

    @Spec
    @SuppressWarnings("NullAway.Init")
    CommandSpec spec;

    @Override
    public void run() {
        if (only != null && !only.equals("topics") && !only.equals("queues")) {
            throw new ParameterException(spec.commandLine(), "--only takes topics or queues.");
        }
        if (account != null && !Grant.isAccount(account)) {
            throw new ParameterException(spec.commandLine(), "--as-account takes 12 digits.");
        }
        if (only == null && options.endpoint == null && (snsEndpoint == null) != (sqsEndpoint == null)) {
            throw new ParameterException(
                    spec.commandLine(),
                    "Give both --sns-endpoint-url and --sqs-endpoint-url, or say which service to read with --only.");
        }
        Export export = new Export(account);
        JsonNode file = export.file(
                "queues".equals(only) ? List.of() : topics(),
                "topics".equals(only)
                        ? List.of()
                        : read(
                                sqsEndpoint,
                                "SQS",
                                (scan, region) -> scan.queues().stream()
                                        .map(queue -> export.asSeenIn(region, queue))
                                        .toList()));
        options.print(file, () -> YamlWriter.write(file).lines().forEach(Terminal::line));
        export.notes().forEach(Terminal::note);
    }

    private List<AccountScan.Resource> topics() {
        try {
            return read(snsEndpoint, "SNS", (scan, region) -> scan.topics());
        } catch (SetupException e) {
            throw AwsClient.RefusedException.caused(e, "InvalidAction")
                    ? new SetupException(e.getMessage() + ". For a server without SNS, add --only queues.", e)
                    : e;
        }
    }

    /** @param listing is given each region in turn */
    private List<AccountScan.Resource> read(
            @Nullable String ownEndpoint,
            String service,
            BiFunction<AccountScan, String, List<AccountScan.Resource>> listing) {
        String url = Stream.of(
                        ownEndpoint,
                        options.endpoint,
                        options.variable("AWS_ENDPOINT_URL_" + service),
                        options.variable("AWS_ENDPOINT_URL"))
                .filter(each -> each != null && !each.isEmpty())
                .findFirst()
                .orElse(null);
        List<AccountScan.Resource> found = new ArrayList<>();
        for (String region :
                new LinkedHashSet<>(List.of(options.profileAt(null).region().split(",", -1)))) {
            ClientProfile client = options.profileAt(url == null ? null : url.replace("{region}", region))
                    .inRegion(region);
            try (Session server = new Session(client)) {
                found.addAll(listing.apply(new AccountScan(server), region));
            }
        }
        return found;
    }
}
