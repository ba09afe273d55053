package io.belfry.cli;

import io.belfry.api.admin.ClearInbox;
import io.belfry.api.admin.InboxQuery;
import io.belfry.api.admin.ListInbox;
import io.belfry.cli.client.Session;
import io.belfry.delivery.inbox.InboxItem;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "inbox",
        sortOptions = false,
        description = {
            "Shows the mail, SMS and push of a --dev server.",
            "They land there when the config file names no provider for them."
        },
        footer = {"  belfry inbox --channel sms --to +15555550100"})
final class InboxCommand extends AdminCommand {
    @Option(
            names = "--channel",
            paramLabel = "email|sms|push",
            converter = ChannelName.class,
            description = "Only this kind.")
    InboxItem.@Nullable Channel channel;

    @Option(
            names = "--to",
            paramLabel = "ADDRESS",
            description = "Only for this mail address, phone number or endpoint ARN.")
    @Nullable
    String to;

    @Option(names = "--clear", description = "Remove them.")
    boolean clear;

    static final class ChannelName implements CommandLine.ITypeConverter<InboxItem.Channel> {
        @Override
        public InboxItem.Channel convert(String name) {
            return Arrays.stream(InboxItem.Channel.values())
                    .filter(each -> each.name().equalsIgnoreCase(name))
                    .findAny()
                    .orElseThrow(() -> new CommandLine.TypeConversionException("expected email, sms or push"));
        }
    }

    @Override
    int run(Session server) {
        InboxQuery query = new InboxQuery(channel, to, null);
        if (clear) {
            ClearInbox.Answer answer = server.admin(ClearInbox.OPERATION, query);
            options.print(answer, () -> Terminal.line("Cleared " + answer.cleared() + "."));
        } else {
            ListInbox.Answer answer = server.admin(ListInbox.OPERATION, query);
            options.print(
                    answer,
                    answer.items().isEmpty()
                            ? () -> Terminal.line("The inbox is empty.")
                            : () -> answer.items().forEach(InboxCommand::print));
        }
        return 0;
    }

    private static void print(InboxItem item) {
        Terminal.line(item.receivedAt() + "  " + item.messageId() + "  "
                + item.channel().name().toLowerCase(Locale.ROOT) + " to " + item.to());
        if (item.mail() != null) {
            Terminal.line("  Subject: " + item.mail().subject());
        }
        if (item.sms() != null && item.sms().from() != null) {
            Terminal.line("  From: " + item.sms().from());
        }
        Terminal.message(Map.of(), item.text());
        Terminal.line("");
    }
}
