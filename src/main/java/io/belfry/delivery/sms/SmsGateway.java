package io.belfry.delivery.sms;

import io.belfry.broker.mobile.PhoneNumber;
import io.belfry.broker.topic.Outcome;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** A client of an SMS provider. */
interface SmsGateway {
    /** @param from null to let the provider choose the sender */
    record Text(@Nullable String from, PhoneNumber to, String text, SmsParts parts, boolean transactional) {}

    /** @param optedOut whether the provider says that the number wants no more texts */
    record Receipt(Outcome outcome, boolean optedOut) {
        Receipt(Outcome outcome) {
            this(outcome, false);
        }
    }

    /** A failed future means that the provider could not be reached. */
    Future<Receipt> send(Text text);

    default void start() {}

    default void stop() {}
}
