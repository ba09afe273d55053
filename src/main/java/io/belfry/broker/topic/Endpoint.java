package io.belfry.broker.topic;

import io.belfry.common.model.Arn;
import io.belfry.common.model.Protocol;
import io.belfry.common.net.HttpTarget;
import org.jspecify.annotations.Nullable;

/** Where a subscription delivers. The address may hold a password, so it is never logged. */
public record Endpoint(Protocol protocol, String address) {
    /** Null for any other protocol. */
    public @Nullable Arn queue() {
        return protocol == Protocol.SQS ? Arn.parse(address) : null;
    }

    public boolean isFifoQueue() {
        return protocol == Protocol.SQS && address.endsWith(".fifo");
    }

    /** The address as listings and logs have it: without its password. */
    public String masked() {
        return protocol.isHttp() ? HttpTarget.parse(address).masked() : address;
    }

    @Override
    public String toString() {
        return protocol.awsName() + " endpoint";
    }
}
