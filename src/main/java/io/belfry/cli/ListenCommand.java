package io.belfry.cli;

import io.belfry.api.admin.Message;
import io.belfry.api.admin.RecentMessages;
import io.belfry.cli.client.Session;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "listen",
        description = {"Prints what is published to a topic, until Ctrl-C.", "It makes no subscription."},
        footer = {"  belfry listen orders --recent"})
final class ListenCommand extends AdminCommand {
    private static final long POLL_MILLIS = 100;

    @Parameters(paramLabel = "TOPIC", description = "Its name or ARN.")
    String topic = "";

    @Option(names = "--recent", description = "Start with the messages that the server remembers.")
    boolean recent;

    @Option(names = "--count", paramLabel = "N", description = "Stop after N messages.")
    long count = Long.MAX_VALUE;

    @Override
    int run(Session server) throws InterruptedException {
        Long position = recent ? 0L : null;
        for (long left = count; left > 0; Thread.sleep(POLL_MILLIS)) {
            RecentMessages.Answer answer =
                    server.admin(RecentMessages.OPERATION, new RecentMessages.Request(topic, position));
            if (position == null) {
                Terminal.note("Listening to " + topic + ".");
            } else if (answer.missed() && position > 0) {
                Terminal.note("Some messages may be left out: they came faster than they could be shown.");
            }
            answer.messages().stream().limit(left).forEach(message -> options.print(message, () -> print(message)));
            left -= answer.messages().size();
            position = answer.next();
        }
        return 0;
    }

    static void print(Message message) {
        Terminal.line(message.publishedAt() + "  " + message.messageId()
                + (message.group() == null ? "" : "  group " + message.group())
                + (message.subject() == null ? "" : "  " + message.subject()));
        Terminal.message(message.attributes(), message.text().isEmpty() ? "(too large to show)" : message.text());
    }
}
