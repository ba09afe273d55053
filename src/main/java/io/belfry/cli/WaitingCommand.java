package io.belfry.cli;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.admin.DiscardWaiting;
import io.belfry.api.admin.ListWaiting;
import io.belfry.cli.client.Session;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "waiting",
        sortOptions = false,
        description = {
            "Lists the deliveries that wait for a paused or retrying subscription.",
            "They take room on the disk until they are delivered. This also discards them."
        },
        footer = {"  belfry waiting SUBSCRIPTION_ARN", "  belfry waiting SUBSCRIPTION_ARN --discard"})
final class WaitingCommand extends AdminCommand {
    @Parameters(paramLabel = "SUBSCRIPTION_ARN", description = "The subscription.")
    @SuppressWarnings("NullAway.Init")
    String subscription;

    @Option(
            names = "--limit",
            paramLabel = "N",
            description = "The most to list, up to 1000. Default: ${DEFAULT-VALUE}.")
    int limit = 100;

    @Option(names = "--discard", description = "Delete them for good.")
    boolean discard;

    @Option(names = "--message", paramLabel = "ID", description = "With --discard: only this message.")
    @Nullable
    String messageId;

    @Spec
    @SuppressWarnings("NullAway.Init")
    CommandSpec spec;

    @Override
    int run(Session server) {
        if (discard) {
            var answer = server.admin(DiscardWaiting.OPERATION, new DiscardWaiting.Request(subscription, messageId));
            options.print(answer, () -> Terminal.line("Discarded " + answer.discarded() + "."));
            return messageId != null && answer.discarded() == 0 ? 1 : 0;
        }
        if (messageId != null) {
            throw new ParameterException(
                    spec.commandLine(), "--message needs --discard. 'belfry trace' shows one message.");
        }
        var page = server.admin(ListWaiting.OPERATION, new ListWaiting.Request(subscription, limit, null));
        options.print(page, () -> print(page));
        return 0;
    }

    private static void print(ListWaiting.Answer page) {
        if (page.deliveries().isEmpty()) {
            Terminal.line("Nothing is waiting.");
            return;
        }
        Terminal.table(
                List.of("MESSAGE ID", "SINCE", "ATTEMPTS", "LAST FAILURE"),
                page.deliveries(),
                each -> List.of(
                        each.messageId(), each.since(), each.attempts(), requireNonNullElse(each.lastFailure(), "")));
        if (page.nextToken() != null) {
            Terminal.note(page.deliveries().size() + " of " + page.total() + " shown.");
        }
    }
}
