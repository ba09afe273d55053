package io.belfry.monitoring.alarms;

import static java.util.Objects.requireNonNull;

import io.belfry.broker.kms.KmsCaller;
import io.belfry.broker.kms.KmsRefusal;
import io.belfry.broker.shard.RemoteStep;
import io.belfry.broker.shard.ShardState;
import io.belfry.broker.shard.Shards;
import io.belfry.broker.topic.Notices;
import io.belfry.broker.topic.TopicInfo;
import io.belfry.broker.topic.TopicSettings;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.crypto.Sealer;
import io.belfry.model.Accepted;
import io.belfry.model.Arn;
import io.belfry.model.Clock;
import io.belfry.model.Content;
import io.belfry.model.Ids;
import io.belfry.model.Printable;
import io.belfry.monitoring.metrics.FirstShard;
import io.belfry.policy.access.AccessRequest;
import io.belfry.storage.Body;
import io.belfry.storage.LockedBody;
import io.vertx.core.Future;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes stored alarm notices to their topics. It deletes each only afterwards, so a crash may repeat one but never
 * loses it.
 */
public final class Notifier {
    private static final Logger LOG = LoggerFactory.getLogger(Notifier.class);

    private final Shards shards;
    private final FirstShard<AlarmRecords> store;
    private final Sealer sealer;
    private final Clock clock;
    private final boolean lenient;

    private record Announce(Body body, TopicView.Matches matches) implements RemoteStep<Accepted> {
        @Override
        public Accepted run(ShardState state) {
            Arn topic = body.publication().source();
            try {
                return state.topics().require(topic).publish(state.kmsCipher().open(body, null), matches);
            } catch (KmsRefusal refusal) {
                throw refusal.at(topic);
            }
        }
    }

    /** @param lenient whether a policy's denial is only reported */
    public Notifier(Shards shards, Sealer sealer, Clock clock, boolean lenient) {
        this.shards = shards;
        this.store = new FirstShard<>(shards, AlarmRecords::new);
        this.sealer = sealer;
        this.clock = clock;
        this.lenient = lenient;
    }

    /**
     * Returns false if some notices are left for the next call, for example to wait for a KMS key. It throws if a store
     * fails.
     */
    boolean publishAll() {
        AtomicBoolean complete = new AtomicBoolean(true);
        store.walk(AlarmRecords::notices, slice -> {
            if (!slice.isEmpty() && !publishSlice(slice)) {
                complete.set(false);
            }
            return true;
        });
        return complete.get();
    }

    private boolean publishSlice(List<AlarmRecords.StoredNotice> slice) {
        List<AlarmRecords.StoredNotice> ready = slice.stream()
                .filter(stored -> !awaitsKey(stored.notice().topic()))
                .toList();
        List<Future<AlarmEvent>> outcomes =
                ready.stream().map(stored -> publish(stored.notice())).toList();
        Future.join(outcomes).otherwiseEmpty().await();
        // A notice whose topic's shard is away stays stored. The others are finished, so they are not repeated.
        store.tell(records -> {
            for (int i = 0; i < ready.size(); i++) {
                if (outcomes.get(i).succeeded()) {
                    records.finishNotice(ready.get(i), outcomes.get(i).result());
                }
            }
        });
        return ready.size() == slice.size() && outcomes.stream().allMatch(Future::succeeded);
    }

    private Future<AlarmEvent> publish(AlarmNotice notice) {
        long now = clock.wallMillis();
        TopicView topic = shards.catalog().topics().get(notice.topic());
        String refusal = topic == null ? "The topic does not exist" : refusal(notice, topic.info(), now);
        if (topic == null || refusal != null) {
            return refused(notice, now, requireNonNull(refusal));
        }
        Content content = Notices.of(
                notice.topic(),
                topic.info().settings(),
                Ids.random(ThreadLocalRandom.current()),
                now,
                notice.subject(),
                notice.message());
        Body body;
        try {
            body = seal(content, notice, topic.info().settings().kmsKeyId(), now);
        } catch (KmsRefusal denied) {
            return refused(notice, now, denied.at(notice.topic()).getMessage());
        }
        TopicView.Matches matches = topic.match(content);
        return shards.send(notice.topic(), new Announce(body, matches)).map(AlarmEvent.acted(notice, now, null));
    }

    private static Future<AlarmEvent> refused(AlarmNotice notice, long now, String refusal) {
        LOG.warn(
                "The alarm {} could not notify {}: {}",
                Printable.of(notice.alarm().toString()),
                notice.topic(),
                Printable.of(refusal));
        return Future.succeededFuture(AlarmEvent.acted(notice, now, refusal));
    }

    private boolean awaitsKey(Arn arn) {
        TopicView topic = shards.catalog().topics().get(arn);
        return topic != null
                && shards.catalog().kmsCipher().awaits(topic.info().settings().kmsKeyId(), arn);
    }

    private Body seal(Content content, AlarmNotice notice, @Nullable String keyId, long now) {
        if (keyId == null) {
            return Body.seal(content, sealer);
        }
        KmsCaller cloudWatch = new KmsCaller(AccessRequest.fromAlarm(notice.alarm(), notice.topic(), now));
        return LockedBody.under(shards.catalog().kmsCipher().keyToWrite(keyId, notice.topic(), cloudWatch), content);
    }

    private @Nullable String refusal(AlarmNotice notice, TopicInfo topic, long now) {
        TopicSettings settings = topic.settings();
        if (notice.message().length > settings.messageLimit()) {
            return "The notification is larger than the topic's limit";
        }
        String denial = Notices.denial(topic, AccessRequest.fromAlarm(notice.alarm(), notice.topic(), now), lenient);
        return denial == null ? null : "CloudWatch Alarms " + denial;
    }
}
