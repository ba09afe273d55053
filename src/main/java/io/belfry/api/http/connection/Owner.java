package io.belfry.api.http.connection;

import io.belfry.model.Caller;

/**
 * Who is charged for a connection, a request or an answer. Limits are shared among groups first, and then among the
 * members of a group.
 */
public record Owner(String group, String member) {
    private static final String CREDENTIAL = "Credential=";
    private static final int MAX_KEY_ID_LENGTH = 128;

    /** A principal within its account. Its signature must have been checked. */
    public static Owner verified(Caller caller) {
        return new Owner(caller.account(), caller.principalArn());
    }

    /** Whoever calls from the address without proving who they are. */
    public static Owner at(String address) {
        return new Owner(address, "");
    }

    /**
     * The sender of a request whose signature cannot be checked yet. The key that it claims only tells apart the callers
     * at one address, such as a proxy's. So a false claim costs nothing to the key's owner at any other address.
     */
    static Owner claiming(String address, String authorization) {
        int start = authorization.indexOf(CREDENTIAL) + CREDENTIAL.length();
        int end = authorization.indexOf('/', start);
        boolean named = start >= CREDENTIAL.length() && end > start && end - start <= MAX_KEY_ID_LENGTH;
        return named ? new Owner(address, authorization.substring(start, end)) : at(address);
    }
}
