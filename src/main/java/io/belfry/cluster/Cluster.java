package io.belfry.cluster;

import static java.util.Objects.requireNonNullElse;

import io.belfry.broker.shard.Catalog;
import io.belfry.broker.shard.Mailbox;
import io.belfry.broker.shard.OtherNodes;
import io.belfry.broker.shard.SettingsSink;
import io.belfry.broker.shard.Shard;
import io.belfry.broker.shard.ShardAway;
import io.belfry.broker.shard.Shards;
import io.belfry.common.crypto.Keyring;
import io.belfry.common.meter.MeterSum;
import io.belfry.common.model.ApiException;
import io.belfry.common.model.Clock;
import io.belfry.common.model.ErrorCode;
import io.belfry.common.model.SetupException;
import io.belfry.config.ClusterConfig;
import io.belfry.policy.access.CallerConnection;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.KafkaException;

/** This node's part in a cluster: the shards that it keeps, and the way to all the others. */
public final class Cluster implements OtherNodes, AutoCloseable {
    /** Where nodes call each other. */
    public static final String PATH = "/cluster/call";

    /** How long a call waits for its shard to find an owner. An SDK's three tries then outlast a node's death. */
    private static final long HOLD_MILLIS = 5000;

    private static final long RETRY_MILLIS = 40;
    /** How long a node that does not answer can hold up something that asks every node. */
    private static final long CANVASS_MILLIS = 2000;
    /** How long a new owner lets the former one finish, before it fences that. */
    private static final long COURTESY_MILLIS = 500;
    /** How long a stopping node goes on serving shards of which no other has a warm copy yet. */
    private static final long HANDOVER_MILLIS = 10_000;
    /** If all nodes died in the middle of a change, nothing after it can be read until Kafka gives up on it. */
    private static final int SETTINGS_TRIES = 3;

    private final Vertx vertx;
    private final Clock clock;
    private final Shards shards;
    private final SettingsFollower settings;
    private final Membership membership;
    private final List<ShardSupervisor> supervisors;
    private final Peers peers;
    private final NodeCalls calls;
    private final Forwarding forwarding;
    private final MeterSum meterSum;
    private final MeterGathering gathering = new MeterGathering(this::gatherNow);

    /** @param tls whether the nodes listen with TLS */
    public record Parts(Vertx vertx, Clock clock, Shards shards, Keyring keys, List<SettingsSink> views, boolean tls) {}

    Cluster(ClusterStorage storage, Parts parts) {
        ClusterConfig config = storage.config();
        int count = storage.topics().shards();
        this.vertx = parts.vertx;
        this.clock = parts.clock;
        this.shards = parts.shards;
        this.settings = new SettingsFollower(
                storage.kafka(),
                count,
                clock,
                (shard, change) -> parts.views.forEach(view -> view.apply(shard, change)));
        this.membership = new Membership(
                storage.kafka(), new Member(UUID.randomUUID(), config.advertise()), count, this::followPlan);
        ShardSupervisor.Duties duties = new ShardSupervisor.Duties(
                storage.kafka(),
                storage.topics(),
                storage.caches(),
                clock,
                shards,
                settings,
                new ShardSupervisor.Others() {
                    @Override
                    public CompletableFuture<?> announce(int shard, long offset) {
                        return canvass(new NodeCall.CatchUp(shard, offset));
                    }

                    @Override
                    public CompletableFuture<?> awaitRelease(int shard) {
                        return canvass(new NodeCall.AwaitRelease(shard), COURTESY_MILLIS);
                    }
                });
        this.supervisors = IntStream.range(0, count)
                .mapToObj(shard -> new ShardSupervisor(shard, duties, membership))
                .toList();
        this.peers = new Peers(vertx, new PeerCodec(parts.keys), parts.tls, config.caFile());
        this.calls = new NodeCalls(this, peers, clock);
        this.forwarding = new Forwarding(this, peers, clock);
        this.meterSum = new MeterSum(shards.catalog().meters());
    }

    /** Returns once this node's views have all that was committed before. */
    public void readSettings() {
        for (int attempt = 1; ; attempt++) {
            try {
                KafkaTopics.await(settings.catchUp());
                return;
            } catch (KafkaException e) {
                if (attempt == SETTINGS_TRIES) {
                    throw new SetupException(
                            "Cannot read the cluster's settings from Kafka: " + KafkaTopics.reasonOf(e), e);
                }
            }
        }
    }

    /** Returns once this node is in the plan. From then on it is told of every change to the settings. */
    public void join() {
        supervisors.forEach(ShardSupervisor::start);
        membership.join();
        if (!waitUntil(() -> membership.plan().members().contains(self()), 2 * Kafka.PATIENCE.toMillis())) {
            throw new SetupException(
                    "This node could not join the cluster's group in Kafka. The lines above may say why.");
        }
        readSettings();
    }

    /** Whether this node knows the current keys and policies. Without them it must refuse every request. */
    public boolean isInTouch() {
        return settings.isCurrent();
    }

    @Override
    public boolean isReady() {
        ShardAssignment plan = membership.plan();
        return isInTouch()
                && !membership.isLeaving()
                && plan.members().contains(self())
                && IntStream.range(0, supervisors.size())
                        .allMatch(shard -> !self().equals(plan.ownerOf(shard))
                                || shards.host().isHere(shard));
    }

    @Override
    public UUID newSubscriptionId(CallerConnection connection) {
        return NodeMark.newId(requireNonNullElse(connection.firstNode(), self().address()));
    }

    @Override
    public String addressFor(UUID subscriptionId) {
        return membership.plan().members().stream()
                .map(Member::address)
                .filter(address -> NodeMark.isOn(subscriptionId, address))
                .findFirst()
                .orElse(self().address());
    }

    public Forwarding forwarding() {
        return forwarding;
    }

    public void answerCall(HttpServerRequest request) {
        calls.answer(request);
    }

    public Future<ClusterView> view() {
        ShardAssignment plan = membership.plan();
        return Mailbox.bringHere(canvass(new NodeCall.ReadCopies())).map(copies -> ClusterView.of(plan, copies));
    }

    @Override
    public <T> Future<T> carry(int shard, Shard.Step<T> step) {
        Promise<T> outcome = Promise.promise();
        Executor here = Mailbox.ofThisThread();
        this.<T>withOwner(
                        shard,
                        () -> shards.submit(shard, step),
                        owner -> calls.make(owner, new NodeCall.ToShard(shard, step))
                                .map(answer -> peers.codec().readAnswer(step, Shard.Step.class, answer)))
                .onComplete(result -> here.execute(() -> outcome.handle(result)));
        return outcome.future();
    }

    @Override
    public Future<?> gatherMeters() {
        return Mailbox.bringHere(gathering.next());
    }

    /** Serves its shards until the group has given them to others, and leaves. Requests can still be forwarded afterwards. */
    @Override
    public void close() {
        membership.beginLeaving();
        waitUntil(() -> !isInTouch() || membership.plan().letsGo(self()), HANDOVER_MILLIS);
        supervisors.forEach(ShardSupervisor::beginStop);
        membership.close();
        supervisors.forEach(ShardSupervisor::awaitStop);
        settings.close();
    }

    /** Tries one or the other until the shard is found, or has been missing for too long. */
    <T> Future<T> withOwner(int shard, Supplier<Future<T>> here, Function<Member, Future<T>> there) {
        Promise<T> outcome = Promise.promise();
        tryOwner(shard, here, there, clock.monotonicMillis() + HOLD_MILLIS, outcome);
        return outcome.future();
    }

    private <T> void tryOwner(
            int shard, Supplier<Future<T>> here, Function<Member, Future<T>> there, long deadline, Promise<T> outcome) {
        Member owner = membership.plan().ownerOf(shard);
        Future<T> attempt = shards.host().isHere(shard)
                ? here.get()
                : owner == null || owner.equals(self())
                        ? Future.failedFuture(new ShardAway(shard))
                        : there.apply(owner);
        attempt.onComplete(outcome::complete, fault -> {
            boolean notBegun = fault instanceof ShardAway || fault instanceof Peers.Unreachable;
            if (notBegun && clock.monotonicMillis() < deadline && !shards.host().isClosed()) {
                vertx.setTimer(RETRY_MILLIS, later -> tryOwner(shard, here, there, deadline, outcome));
            } else if (notBegun) {
                outcome.fail(ErrorCode.SERVICE_UNAVAILABLE.with(String.valueOf(fault.getMessage())));
            } else {
                outcome.fail(
                        fault instanceof ApiException || fault instanceof UncheckedIOException
                                ? fault
                                : ErrorCode.SERVICE_UNAVAILABLE.with(
                                        "The node with this resource went away, so the request may or may not have taken effect. Try again."));
            }
        });
    }

    Member self() {
        return membership.self();
    }

    ShardSupervisor supervisorOf(int shard) {
        return supervisors.get(shard);
    }

    Shards shards() {
        return shards;
    }

    Peers peers() {
        return peers;
    }

    SettingsFollower settings() {
        return settings;
    }

    List<ClusterView.Copy> copies() {
        return IntStream.range(0, supervisors.size())
                .mapToObj(shard -> {
                    long lag = supervisors.get(shard).lag();
                    return new ClusterView.Copy(shards.host().isHere(shard), lag == Long.MAX_VALUE ? null : lag);
                })
                .toList();
    }

    private CompletableFuture<?> gatherNow() {

        Catalog catalog = shards.catalog();
        return canvass(new NodeCall.ReadMeters(shards.host().isHere(0)))
                .thenAcceptAsync(answers -> meterSum.update(
                        answers.entrySet().stream()
                                .collect(Collectors.toMap(
                                        answer -> answer.getKey().id(), Map.Entry::getValue)),
                        membership.plan().members().stream().map(Member::id).collect(Collectors.toSet()),
                        arn -> catalog.topics().get(arn) != null
                                || catalog.queues().get(arn) != null));
    }

    /** Asks every node, this one too, and gives the answers of those that are quick enough. */
    private <T> CompletableFuture<Map<Member, T>> canvass(NodeCall<T> call) {
        return canvass(call, CANVASS_MILLIS);
    }

    private <T> CompletableFuture<Map<Member, T>> canvass(NodeCall<T> call, long patienceMillis) {
        Map<Member, T> answers = new ConcurrentHashMap<>();
        CompletableFuture<?>[] asked = membership.plan().members().stream()
                .map(member -> (member.equals(self()) ? call.run(this) : calls.make(member, call))
                        .onSuccess(answer -> answers.put(member, answer))
                        .toCompletionStage()
                        .toCompletableFuture())
                .toArray(CompletableFuture<?>[]::new);
        return CompletableFuture.allOf(asked)
                .orTimeout(patienceMillis, TimeUnit.MILLISECONDS)
                .handle((all, someMissing) -> new HashMap<>(answers));
    }

    private boolean waitUntil(BooleanSupplier condition, long patienceMillis) {
        long deadline = clock.monotonicMillis() + patienceMillis;
        while (!condition.getAsBoolean()) {
            if (clock.monotonicMillis() > deadline) {
                return false;
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(RETRY_MILLIS));
        }
        return true;
    }

    private void followPlan() {
        peers.keepOnly(membership.plan().members());
        supervisors.forEach(ShardSupervisor::wake);
    }
}
