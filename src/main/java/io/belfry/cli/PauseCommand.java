package io.belfry.cli;

import io.belfry.broker.topic.DeliveryOptions;
import io.belfry.cli.client.Session;
import io.belfry.common.wire.ClientCodec;
import io.belfry.common.wire.Service;
import io.belfry.model.Arn;
import io.belfry.model.SetupException;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "pause",
        description = {
            "Holds a subscription's messages until it is resumed.",
            "They wait on disk, and spend no retries."
        })
class PauseCommand implements Runnable {
    @Parameters(paramLabel = "SUBSCRIPTION_ARN", description = "As doctor lists it.")
    String subscription = "";

    @Mixin
    ClientOptions options = new ClientOptions();

    @Command(
            name = "resume",
            description = {"Delivers what a paused subscription has held.", "It then goes on as before."})
    static final class Resume extends PauseCommand {
        @Override
        boolean pauses() {
            return false;
        }
    }

    boolean pauses() {
        return true;
    }

    @Override
    public final void run() {
        if (Arn.tryParse(subscription) == null) {
            throw new SetupException(subscription + " is not a subscription's ARN. 'belfry doctor' lists them.");
        }
        options.useRegionOf(subscription);
        try (Session server = options.connect()) {
            server.call(Service.SNS, ClientCodec.QUERY, "SetSubscriptionAttributes", out -> {
                out.text("SubscriptionArn", subscription);
                out.text("AttributeName", DeliveryOptions.PAUSED);
                out.text("AttributeValue", pauses() ? "true" : "");
            });
        }
        options.print(Map.of("paused", pauses()), () -> Terminal.line(pauses() ? "Paused." : "Resumed."));
    }
}
