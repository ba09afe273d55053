package io.belfry.broker.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.common.model.Arn;
import io.belfry.common.model.Content;
import io.belfry.common.model.Form;
import io.belfry.common.model.Publication;
import io.belfry.common.model.StoredEnum;
import io.belfry.policy.filter.FilterInput;
import io.belfry.policy.filter.FilterPolicy;
import io.belfry.policy.retry.EffectiveDeliveryPolicy;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A subscription as it is stored, and as event loops see it.
 *
 * @param generation where its waiting deliveries are stored; generations rise, so it also orders a topic's subscriptions
 * @param principal who subscribed
 * @param rawSwitchedAtMillis when raw delivery was last turned on or off, or 0
 */
public record Subscription(
        Arn topic,
        UUID id,
        long generation,
        Endpoint endpoint,
        String owner,
        String principal,
        SubscriptionSettings settings,
        Standing standing,
        @Nullable ReplayProgress replay,
        long rawSwitchedAtMillis) {

    public enum Status implements StoredEnum {
        PENDING(0),
        CONFIRMED(1),
        /** Ended through its unsubscribe link. The link that it was then sent restores it. */
        CANCELLED(2),
        /** Ended for good. The record stays until its waiting deliveries have been kept. */
        REMOVED(3);

        private final int code;

        Status(int code) {
            this.code = code;
        }

        @Override
        public int code() {
            return code;
        }
    }

    /** How it was confirmed. */
    public enum Trust implements StoredEnum {
        UNSIGNED(0),
        SIGNED(1),
        /** With {@code AuthenticateOnUnsubscribe}: the unsubscribe link does not work. */
        SIGNED_AND_GUARDED(2);

        private final int code;

        Trust(int code) {
            this.code = code;
        }

        @Override
        public int code() {
            return code;
        }
    }

    /** @param since in steady time */
    public record Standing(Status status, Trust trust, long since) {}

    public static Subscription decode(RecordReader in) {
        return new Subscription(
                in.arn(),
                in.uuid(),
                in.number(),
                new Endpoint(in.protocol(), in.text()),
                in.text().intern(),
                in.text().intern(),
                SubscriptionSettings.DEFAULTS.with(in.textMap()),
                new Standing(in.choice(Status.values()), in.choice(Trust.values()), in.number()),
                in.flag()
                        ? new ReplayProgress(in.choice(ReplayProgress.Status.values()), in.number(), in.number())
                        : null,
                in.number());
    }

    public RecordWriter encode() {
        RecordWriter out = new RecordWriter(512)
                .arn(topic)
                .uuid(id)
                .number(generation)
                .choice(endpoint.protocol())
                .text(endpoint.address())
                .text(owner)
                .text(principal)
                .textMap(settings.secretAttributes())
                .choice(standing.status)
                .choice(standing.trust)
                .number(standing.since)
                .flag(replay != null);
        if (replay != null) {
            out.choice(replay.status()).number(replay.nextTime()).number(replay.nextNumber());
        }
        return out.number(rawSwitchedAtMillis);
    }

    public static Arn arnOf(Arn topic, UUID id) {
        return Arn.parse(topic + ":" + id);
    }

    public Arn arn() {
        return arnOf(topic, id);
    }

    public Status status() {
        return standing.status;
    }

    /** Whether callers can see it. */
    public boolean exists() {
        return status() == Status.PENDING || status() == Status.CONFIRMED;
    }

    public boolean isManagedBy(String account) {
        return account.equals(owner) || account.equals(topic.account());
    }

    public EffectiveDeliveryPolicy deliveryPolicy(TopicSettings topicSettings) {
        return EffectiveDeliveryPolicy.of(
                endpoint.protocol(), topicSettings.deliveryPolicy(), settings.deliveryPolicy());
    }

    /** @param sequenceNumber the FIFO topic's, or 0 */
    public Form formOf(long sequenceNumber, boolean replayed) {
        return new Form(
                settings.raw() ? Form.Style.RAW : Form.Style.ENVELOPE,
                endpoint.protocol(),
                id,
                sequenceNumber,
                replayed);
    }

    /** The message that asks its endpoint to confirm it, or to restore it. */
    Content confirmation(Form.Style style, UUID messageId, long nowMillis, TopicSettings topicSettings) {
        String opening = style == Form.Style.SUBSCRIPTION_CONFIRMATION
                ? "subscribe to the topic " + topic + ".\nTo confirm the subscription"
                : "deactivate subscription " + arn() + ".\nTo cancel this operation and restore the subscription";
        String text = "You have chosen to " + opening + ", visit the SubscribeURL included in this message.";
        String group = topic.isFifo() ? messageId.toString() : null;
        Publication publication = new Publication(
                topic,
                messageId,
                nowMillis,
                null,
                topicSettings.effectiveSignatureVersion(),
                true,
                group,
                group,
                Map.of());
        return new Content(text.getBytes(UTF_8), List.of(), Publication.SENDER_ID, null, publication);
    }

    /** The filter's verdict, without the topic's index. */
    public boolean passes(Content content) {
        FilterPolicy filter = settings.filter();
        return filter == null
                || filter.matches(new FilterInput(
                        content.attributes(),
                        content.forProtocol(endpoint.protocol()).text()));
    }

    /** During a replay new messages come through the archive, in order. After one with an end, none come. */
    public boolean takesLiveMessages() {
        ReplayPolicy policy = settings.replay();
        if (replay == null || policy == null || replay.status() == ReplayProgress.Status.FAILED) {
            return true;
        }
        return replay.status() == ReplayProgress.Status.COMPLETED && policy.endMillis() == null;
    }

    Subscription withSettings(SubscriptionSettings changed, long nowMillis) {
        long switchedAt = changed.raw() == settings.raw() ? rawSwitchedAtMillis : nowMillis;
        return new Subscription(
                topic, id, generation, endpoint, owner, principal, changed, standing, replay, switchedAt);
    }

    Subscription withStanding(Standing changed) {
        return new Subscription(
                topic, id, generation, endpoint, owner, principal, settings, changed, replay, rawSwitchedAtMillis);
    }

    Subscription ownedBy(String account) {
        return new Subscription(
                topic, id, generation, endpoint, account, principal, settings, standing, replay, rawSwitchedAtMillis);
    }

    Subscription withReplay(@Nullable ReplayProgress changed) {
        return new Subscription(
                topic, id, generation, endpoint, owner, principal, settings, standing, changed, rawSwitchedAtMillis);
    }

    /** Shares the topic's ARN, of which a loaded subscription has its own copy. */
    Subscription under(Arn sharedTopic) {
        return new Subscription(
                sharedTopic,
                id,
                generation,
                endpoint,
                owner,
                principal,
                settings,
                standing,
                replay,
                rawSwitchedAtMillis);
    }
}
