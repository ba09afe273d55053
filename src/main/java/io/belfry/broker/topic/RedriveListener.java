package io.belfry.broker.topic;

import io.belfry.broker.resend.Disposition;
import io.belfry.broker.resend.ResendTicket;
import io.belfry.model.Arn;
import io.belfry.model.DeliveryForm;

/** What a shard's topics tell its redrives. */
public interface RedriveListener {
    /** The one attempt to deliver a redriven message has ended. Its body can be held until the end of the turn. */
    void settle(
            SubscriptionName subscription, ResendTicket ticket, long bodyId, DeliveryForm form, Disposition outcome);

    void topicDeleted(Arn topic);
}
