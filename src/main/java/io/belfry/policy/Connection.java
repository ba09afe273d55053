package io.belfry.policy;

import org.jspecify.annotations.Nullable;

/**
 * How a caller's request reached the server.
 *
 * @param firstNode in a cluster, the advertised address of the node that passed it on, if one did
 */
public record Connection(
        String sourceIp, boolean secure, @Nullable String firstNode) {
    public Connection(String sourceIp, boolean secure) {
        this(sourceIp, secure, null);
    }

    public Connection through(String node) {
        return new Connection(sourceIp, secure, node);
    }
}
