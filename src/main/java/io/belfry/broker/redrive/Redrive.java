package io.belfry.broker.redrive;

import io.belfry.broker.resend.ResendProgress;

/**
 * How far a redrive has come, as the admin API shows it.
 *
 * @param failed messages that the subscription did not take; none of them is lost
 * @param ofOthers messages in the dead-letter queue that the topic did not put there for this subscription; they stay
 * @param problem the latest failure, or why it stopped; empty if there was none
 */
public record Redrive(
        Order.Source source, ResendProgress.State state, long delivered, long failed, long ofOthers, String problem) {}
