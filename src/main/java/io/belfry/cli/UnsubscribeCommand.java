package io.belfry.cli;

import io.belfry.api.admin.RemoveSubscription;
import io.belfry.cli.client.Session;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "unsubscribe",
        description = {"Ends a subscription for good, even a pending or cancelled one.", "What waits for it is kept."})
final class UnsubscribeCommand extends AdminCommand {
    @Parameters(paramLabel = "SUBSCRIPTION_ARN", description = "As doctor lists it.")
    String subscription = "";

    @Override
    int run(Session server) {
        RemoveSubscription.Answer answer =
                server.admin(RemoveSubscription.OPERATION, new RemoveSubscription.Request(subscription));
        options.print(
                answer,
                () -> Terminal.line(answer.removed() ? "Unsubscribed." : "The topic has no such subscription."));
        return answer.removed() ? 0 : 1;
    }
}
