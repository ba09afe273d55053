package io.belfry.broker.topic;

/** Decides which account wins when two subscribe the same endpoint to a topic. The weakest claim comes first. */
enum EndpointClaim {
    GUEST,
    TOPIC_OWNER,
    ENDPOINT_OWNER;

    /** Whether this account's claim is stronger than that of whoever made the subscription. */
    static boolean isStronger(String account, Subscription existing) {
        SubscribedBy holder = existing.subscribedBy();
        EndpointClaim claim = of(account, existing);
        // A subscription in the config file counts as the topic owner's, whichever account it names.
        return claim.compareTo(of(holder.account(), existing)) > 0 && (!holder.declared() || claim == ENDPOINT_OWNER);
    }

    private static EndpointClaim of(String account, Subscription subscription) {
        if (subscription.endpoint().belongsTo(account)) {
            return ENDPOINT_OWNER;
        }
        return account.equals(subscription.topic().account()) ? TOPIC_OWNER : GUEST;
    }
}
