package io.belfry.cli;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.admin.Trace;
import io.belfry.cli.client.Session;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "trace",
        description = "Shows, for each subscription, what happened to a message and why.",
        footer = {"  belfry trace 5be1f0c2-7c1e-4a53-9d0b-3f6a8e2c41d7"})
final class TraceCommand extends AdminCommand {
    @Parameters(paramLabel = "MESSAGE_ID", description = "The id that Publish answered with.")
    String messageId = "";

    @Option(names = "--subscription", paramLabel = "ARN", description = "Only this subscription.")
    @Nullable
    String subscription;

    @Override
    int run(Session server) {
        Trace.Answer trace = server.admin(Trace.OPERATION, new Trace.Request(messageId, subscription));
        options.print(trace, () -> print(trace));
        return 0;
    }

    static void print(Trace.Answer trace) {
        Terminal.line("Message " + trace.messageId() + " on " + trace.topicArn());
        if (trace.publishedAt() != null) {
            Terminal.line("Published at " + trace.publishedAt()
                    + (trace.subscriptions().isEmpty() ? ", when the topic had no subscriptions" : ""));
        } else if (trace.scheduledFor() != null && trace.subscriptions().isEmpty()) {
            Terminal.line("Scheduled for " + trace.scheduledFor());
        } else {
            Terminal.line("It is no longer recent, so only the subscriptions that had trouble with it are known.");
        }
        for (Trace.Copy copy : trace.subscriptions()) {
            Terminal.line("");
            Terminal.line(copy.subscriptionArn() + " -> " + requireNonNullElse(copy.endpoint(), "(ended)"));
            Terminal.line("  " + copy.outcome() + (copy.detail().isEmpty() ? "" : ": " + copy.detail()));
            copy.events().forEach(event -> Terminal.line("    " + describe(event, copy.detail())));
            if (copy.nextAttemptAt() != null) {
                Terminal.line("    " + copy.nextAttemptAt() + "  next retry");
            }
        }
        if (trace.moreFiltered() > 0) {
            Terminal.line("");
            Terminal.line(
                    trace.moreFiltered() + " more subscriptions filtered it out. Ask about one with --subscription.");
        }
    }

    private static String describe(Trace.Event event, String alreadySaid) {
        return event.at() + "  " + (event.attempt() == null ? "" : "attempt " + event.attempt() + " ") + event.what()
                + (event.status() == null ? "" : ", status " + event.status())
                + (event.tookMillis() == null ? "" : ", " + event.tookMillis() + " ms")
                + (event.status() != null
                                || event.detail().isEmpty()
                                || event.detail().equals(alreadySaid)
                        ? ""
                        : ": " + event.detail());
    }
}
