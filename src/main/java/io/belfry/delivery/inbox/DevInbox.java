package io.belfry.delivery.inbox;

import io.belfry.broker.topic.Attempt;
import io.belfry.broker.topic.DirectTopic;
import io.belfry.broker.topic.Outcome;
import io.belfry.delivery.Envelopes;
import io.belfry.model.Arn;
import io.belfry.model.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;

/**
 * Under {@code --dev}, receives the mail, SMS and pushes for which no provider is configured. It keeps the latest in
 * memory, and is thread-safe.
 */
public final class DevInbox {
    public static final int MAX_ITEMS = 1000;
    private static final long MAX_CHARACTERS = 8L << 20;

    private final Clock clock;
    private final Deque<Owned> items = new ArrayDeque<>();
    private long characters;
    private long lastNumber;

    private record Owned(String account, InboxItem item) {}

    public DevInbox(Clock clock) {
        this.clock = clock;
    }

    public synchronized Outcome add(Attempt attempt, String to, String text, InboxItem.Details details) {
        Arn topic = attempt.subscription().topic();
        InboxItem.Mail mail = details instanceof InboxItem.Mail it ? it : null;
        InboxItem.Sms sms = details instanceof InboxItem.Sms it ? it : null;
        InboxItem.Push push = details instanceof InboxItem.Push it ? it : null;
        items.add(new Owned(
                topic.account(),
                new InboxItem(
                        ++lastNumber,
                        mail != null
                                ? InboxItem.Channel.EMAIL
                                : sms != null ? InboxItem.Channel.SMS : InboxItem.Channel.PUSH,
                        Envelopes.timestamp(clock.wallMillis()),
                        attempt.body()
                                .content()
                                .requirePublication()
                                .messageId()
                                .toString(),
                        DirectTopic.is(topic) ? null : topic.toString(),
                        to,
                        text,
                        mail,
                        sms,
                        push)));
        characters += text.length();
        while (items.size() > MAX_ITEMS || characters > MAX_CHARACTERS) {
            characters -= items.remove().item.text().length();
        }
        return new Outcome.Delivered(0);
    }

    /** The items from the account's topics and direct publishes, oldest first. */
    public synchronized List<InboxItem> list(String account, Predicate<InboxItem> wanted) {
        return items.stream()
                .filter(owned -> owned.account.equals(account))
                .map(Owned::item)
                .filter(wanted)
                .toList();
    }

    /** Returns how many items were removed. */
    public synchronized int clear(String account, Predicate<InboxItem> wanted) {
        int before = items.size();
        items.removeIf(owned -> owned.account.equals(account) && wanted.test(owned.item));
        characters =
                items.stream().mapToLong(owned -> owned.item.text().length()).sum();
        return before - items.size();
    }
}
