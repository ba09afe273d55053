package io.belfry.broker.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.model.Arn;
import io.belfry.model.Content;
import io.belfry.model.MessageAttribute;
import io.belfry.storage.Body;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * Names the internal topics that carry messages published straight to one phone or device. Each has a single
 * subscription, so such a message is stored, retried, kept, traced and counted like any other. There is one for an
 * account's SMS in a region, one for each platform application, and one for the applications' events. Their names have
 * a slash, which no caller's topic can have.
 */
public final class DirectTopic {
    /** The attribute that says where such a message goes. On any other topic it means nothing. */
    public static final String DESTINATION = "Belfry.Destination";

    public static final String SMS = "sms/direct";

    /** Is told of each direct message that fails for good, within the same commit. */
    @FunctionalInterface
    public interface Failures {
        void gaveUp(Content message, int attempts, String reason);
    }

    private DirectTopic() {}

    /** Whether the ARN is that of a direct topic, or of its subscription. */
    public static boolean is(Arn arn) {
        return arn.resource().indexOf('/') >= 0;
    }

    public static boolean isForSms(Arn arn) {
        return arn.resource().equals(SMS);
    }

    /** Whether it is an application's direct topic, which has the application's ARN, or the topic for events. */
    public static boolean isForPush(Arn arn) {
        return arn.resource().startsWith("app/");
    }

    /** In the resource's account and region, as is {@link #forEvents}. */
    public static Arn forSms(Arn resource) {
        return Arn.of("sns", resource.region(), resource.account(), SMS);
    }

    public static Arn forEvents(Arn resource) {
        return Arn.of("sns", resource.region(), resource.account(), "app/events");
    }

    public static SubscriptionName subscriptionOf(Arn topic) {
        return new SubscriptionName(
                topic, UUID.nameUUIDFromBytes(topic.toString().getBytes(UTF_8)));
    }

    /** The message as it is published to a direct topic. */
    public static Content addressed(Content message, String destination) {
        List<MessageAttribute> attributes = new ArrayList<>(message.attributes());
        attributes.removeIf(attribute -> attribute.name().equals(DESTINATION));
        attributes.add(new MessageAttribute.Text(DESTINATION, "String", destination));
        return new Content(
                message.text(), attributes, message.senderId(), message.traceHeader(), message.publication());
    }

    /** The subscription's endpoint, unless the message was published directly. */
    public static Endpoint endpointOf(Subscription subscription, Body message) {
        String destination = is(subscription.topic()) ? message.content().textAttribute(DESTINATION) : null;
        return destination == null
                ? subscription.endpoint()
                : new Endpoint(subscription.endpoint().protocol(), destination);
    }
}
