package io.belfry.cli;

import io.belfry.api.admin.Peek;
import io.belfry.broker.queue.QueueCounts;
import io.belfry.cli.client.AwsClient;
import io.belfry.cli.client.Session;
import io.belfry.model.SetupException;
import io.belfry.model.Words;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "peek",
        description = "Shows a queue's first messages without receiving them.",
        footer = {"  belfry peek billing --limit 3"})
final class PeekCommand extends AdminCommand {
    @Parameters(paramLabel = "QUEUE", description = "Its name, URL or ARN.")
    String queue = "";

    @Option(names = "--limit", paramLabel = "N", description = "How many, up to 100. Default: ${DEFAULT-VALUE}.")
    int limit = 10;

    @Override
    int run(Session server) {
        Peek.Answer answer = peek(server);
        options.print(answer, () -> {
            QueueCounts counts = answer.counts();
            Terminal.line(counts.visible() + " visible, " + counts.inFlight() + " in flight, " + counts.delayed()
                    + " delayed");
            for (Peek.Seen seen : answer.messages()) {
                Terminal.line("");
                Terminal.line(seen.sentAt() + "  " + seen.messageId() + "  received "
                        + Words.count(seen.receiveCount(), "time")
                        + (seen.inFlight() ? ", in flight" : "")
                        + (seen.group() == null ? "" : "  group " + seen.group())
                        + (seen.publishedId() == null ? "" : "  published as " + seen.publishedId()));
                Terminal.message(seen.attributes(), seen.body());
            }
        });
        return 0;
    }

    private Peek.Answer peek(Session server) {
        try {
            return server.admin(Peek.OPERATION, new Peek.Request(queue, limit));
        } catch (SetupException e) {
            boolean mayBeElsewhere = !queue.startsWith("arn:")
                    && AwsClient.RefusedException.caused(e, "AWS.SimpleQueueService.NonExistentQueue");
            throw mayBeElsewhere
                    ? new SetupException(
                            "The queue " + queue + " does not exist in " + server.region()
                                    + ". For another, give --region.",
                            e)
                    : e;
        }
    }
}
