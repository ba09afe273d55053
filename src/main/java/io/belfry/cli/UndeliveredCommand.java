package io.belfry.cli;

import io.belfry.api.admin.DiscardUndelivered;
import io.belfry.api.admin.ListUndelivered;
import io.belfry.cli.client.Session;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "undelivered",
        sortOptions = false,
        description = {
            "Lists the deliveries that failed for good, and why.",
            "Those that reach no dead-letter queue are kept for 14 days. This also shows, exports or discards them; redrive sends them again."
        },
        footer = {"  belfry undelivered", "  belfry undelivered orders --export > kept.jsonl"})
final class UndeliveredCommand extends AdminCommand {
    @Parameters(paramLabel = "TOPIC_OR_SUBSCRIPTION_ARN", arity = "0..1", description = "Default: the whole account.")
    @Nullable
    String arn;

    @Option(names = "--message", paramLabel = "ID", description = "Only this message, with its text and attributes.")
    @Nullable
    String messageId;

    @Option(names = "--limit", paramLabel = "N", description = "The most to list. Default: ${DEFAULT-VALUE}.")
    int limit = ListUndelivered.MAX_PAGE;

    @Option(names = "--export", description = "Print all of them, whole, as JSON Lines.")
    boolean export;

    @Option(names = "--discard", description = "Delete them for good.")
    boolean discard;

    @Spec
    @SuppressWarnings("NullAway.Init")
    CommandSpec spec;

    @Override
    int run(Session server) {
        if (limit < 1 || (discard && (arn == null || export))) {
            throw new ParameterException(
                    spec.commandLine(),
                    limit < 1 ? "--limit must be at least 1." : "--discard needs an ARN, and cannot go with --export.");
        }
        if (discard) {
            var answer = server.admin(DiscardUndelivered.OPERATION, new DiscardUndelivered.Request(arn, messageId));
            options.print(answer, () -> Terminal.line("Discarded " + answer.discarded() + "."));
            return messageId != null && answer.discarded() == 0 ? 1 : 0;
        }
        List<ListUndelivered.Undelivered> listed = new ArrayList<>();
        ListUndelivered.Answer page = null;
        Set<String> withheld = new LinkedHashSet<>();
        do {
            int size = export ? ListUndelivered.MAX_PAGE : Math.min(limit - listed.size(), ListUndelivered.MAX_PAGE);
            page = server.admin(
                    ListUndelivered.OPERATION,
                    new ListUndelivered.Request(
                            arn, messageId, export || messageId != null, size, page == null ? null : page.nextToken()));
            page.deliveries().forEach(export ? Terminal::json : listed::add);
            page.deliveries().stream()
                    .map(ListUndelivered.Undelivered::withheld)
                    .filter(Objects::nonNull)
                    .forEach(withheld::add);
        } while (page.nextToken() != null && listed.size() < limit);
        if (!export) {
            var all = new ListUndelivered.Answer(page.total(), listed, page.nextToken());
            options.print(all, () -> print(all));
        }
        withheld.forEach(why -> Terminal.note("Messages are left out. " + why));
        return (messageId != null && page.total() == 0) || (export && !withheld.isEmpty()) ? 1 : 0;
    }

    private static void print(ListUndelivered.Answer answer) {
        if (answer.deliveries().isEmpty()) {
            Terminal.line("Nothing is kept.");
        }
        answer.deliveries().stream()
                .collect(Collectors.groupingBy(
                        ListUndelivered.Undelivered::subscriptionArn, LinkedHashMap::new, Collectors.toList()))
                .forEach((subscription, deliveries) -> {
                    Terminal.line(subscription);
                    Terminal.table(
                            List.of("MESSAGE ID", "KEPT AT", "ATTEMPTS", "REASON"),
                            deliveries,
                            each -> List.of(each.messageId(), each.keptAt(), each.attempts(), each.reason()));
                    deliveries.stream()
                            .map(ListUndelivered.Undelivered::message)
                            .filter(Objects::nonNull)
                            .forEach(ListenCommand::print);
                    Terminal.line("");
                });
        if (answer.nextToken() != null) {
            Terminal.note(
                    answer.deliveries().size() + " of " + answer.total() + " shown. Use --limit or --export for more.");
        }
    }
}
