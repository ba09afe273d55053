package io.belfry.broker.kms;

import com.amazonaws.services.lambda.runtime.events.SNSEvent;
import io.belfry.delivery.lambda.Handlers;

/** A Lambda handler that prints its message, and then fails with it. */
public final class EchoHandler {
    static String command() {
        return Handlers.command("handle").replace(Handlers.class.getName(), EchoHandler.class.getName());
    }

    public void handle(SNSEvent event) {
        String message = event.getRecords().get(0).getSNS().getMessage();
        System.out.println("printed " + message);
        if (message.endsWith("crash")) {
            Runtime.getRuntime().halt(7);
        }
        throw new IllegalStateException(message);
    }
}
