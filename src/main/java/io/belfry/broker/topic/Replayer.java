package io.belfry.broker.topic;

import io.belfry.broker.kms.KmsRefusal;
import io.belfry.broker.state.ShardContext;
import io.belfry.broker.topic.ReplayProgress.Status;
import io.belfry.common.model.Content;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Feeds a subscription from its topic's archive, a slice each turn. */
final class Replayer {
    /** Fewer than other background work, because each body is read and opened for the filter. */
    private static final int SLICE = 100;
    /** How often a replay that has caught up looks again, until its ending point has passed. */
    private static final long FOLLOW_MILLIS = 100;

    private Replayer() {}

    static void step(ShardContext context, Topic topic, Subscriber subscriber) {
        Subscription subscription = subscriber.subscription();
        ReplayProgress progress = subscription.replay();
        ReplayPolicy policy = subscription.settings().replay();
        Archive archive = topic.archive();
        if (progress == null || policy == null || archive == null || !progress.isRunning()) {
            return;
        }
        Long end = policy.endMillis();
        List<Archive.Item> items = archive.read(progress.nextTime(), progress.nextNumber(), SLICE);
        boolean finished = items.size() < SLICE && (end == null || end < context.wallTime());
        ReplayProgress reached = progress.with(Status.IN_PROGRESS);
        BooleanSupplier room = context.roomForCopies();
        for (Archive.Item item : items) {
            if (end != null && item.time() > end) {
                finished = true;
                break;
            }
            if (!room.getAsBoolean()) {
                finished = false;
                break;
            }
            ReplayProgress pastItem = new ReplayProgress(Status.IN_PROGRESS, item.time(), item.number() + 1);
            Content content;
            try {
                content = topic.kmsCipher()
                        .openToReplay(context.bodies().get(item.bodyId()), subscription.topic(), context.wallTime())
                        .content();
            } catch (KmsRefusal refusal) {
                if (refusal.isForever()) {
                    subscriber.reportUnreadable(item.bodyId(), refusal);
                    reached = pastItem;
                    continue;
                }
                // It goes on from here if the key is only awaited.
                if (!refusal.isTransient()) {
                    subscriber.reportUnreplayed(item.bodyId(), refusal.getMessage());
                    reached = reached.with(Status.FAILED);
                }
                finished = false;
                break;
            }
            if (subscription.passes(content)) {
                subscriber.offer(
                        item.bodyId(),
                        content.requirePublication(),
                        subscription.topic().isFifo() ? item.number() : 0,
                        true);
            }
            reached = pastItem;
        }
        if (finished || !reached.equals(progress)) {
            topic.subscribers()
                    .save(subscriber, subscription.withReplay(finished ? reached.with(Status.COMPLETED) : reached));
        } else {
            subscriber.attendAt(context.now() + FOLLOW_MILLIS);
        }
    }
}
