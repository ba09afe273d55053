package io.belfry.api.sns;

import io.belfry.api.Call;
import io.belfry.api.Page;
import io.belfry.broker.topic.SnsErrors;
import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Output;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;

/**
 * A page of subscriptions. A position is a topic's ARN, a space and the subscription's generation, which orders it
 * within that topic.
 */
final class SubscriptionListing {
    private static final ListField SUBSCRIPTIONS = ListField.nested("Subscriptions");

    private SubscriptionListing() {}

    record Position(String topic, long generation) {
        static Position read(Call call, String prefix) {
            String[] parts = Sns.pageStart(call, prefix).split(" ", 2);
            try {
                return new Position(parts[0], parts.length == 1 ? 0 : Long.parseLong(parts[1]));
            } catch (NumberFormatException e) {
                throw SnsErrors.invalid("NextToken");
            }
        }
    }

    /** @param topics in order, from the position's topic on */
    static Future<Result> answer(Iterable<TopicView> topics, Position from, Predicate<Subscription> wanted) {
        // One more than a page, to learn where the next one starts.
        List<Subscription> found = new ArrayList<>();
        for (Iterator<TopicView> each = topics.iterator(); each.hasNext() && found.size() <= Sns.PAGE_SIZE; ) {
            TopicView topic = each.next();
            topic.listedFrom(topic.info().arn().toString().equals(from.topic) ? from.generation : 0)
                    .filter(wanted)
                    .limit(Sns.PAGE_SIZE + 1L - found.size())
                    .forEach(found::add);
        }
        Page<Subscription> page =
                Page.of(found.iterator(), Sns.PAGE_SIZE, next -> next.topic() + " " + next.generation());
        return Future.succeededFuture(out -> {
            out.structs(SUBSCRIPTIONS, page.items(), SubscriptionListing::write);
            out.text("NextToken", page.nextToken());
        });
    }

    private static void write(Output out, Subscription subscription) {
        out.text(
                "SubscriptionArn",
                switch (subscription.status()) {
                    case PENDING -> "PendingConfirmation";
                    case CONFIRMED -> subscription.arn().toString();
                    case CANCELLED, REMOVED -> "Deleted";
                });
        out.text("Owner", subscription.owner());
        out.text("Protocol", subscription.endpoint().protocol().awsName());
        out.text("Endpoint", subscription.endpoint().masked());
        out.text("TopicArn", subscription.topic().toString());
    }
}
