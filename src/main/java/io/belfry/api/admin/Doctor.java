package io.belfry.api.admin;

import io.belfry.api.PolicyResource;
import io.belfry.api.admin.doctor.DoctorReport;
import io.belfry.api.admin.doctor.DoctorRun;
import io.belfry.api.admin.doctor.Scope;
import io.belfry.broker.queue.QueueInfo;
import io.belfry.broker.topic.Endpoint;
import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.TopicView;
import io.belfry.model.Arn;
import io.belfry.model.Caller;
import io.belfry.model.Protocol;
import io.belfry.monitoring.alarms.Alarm;
import io.belfry.monitoring.alarms.Alarms;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Audits the caller's topics, subscriptions, queues and alarms. It changes nothing. */
public final class Doctor implements AdminAction<Doctor.Request, DoctorReport> {
    public static final Operation<Request, DoctorReport> OPERATION =
            new Operation<>("Doctor", Request.class, DoctorReport.class);

    /**
     * @param topic to audit that one alone, with its queues; null for the whole account, in every region
     * @param limit how many findings of each problem are described; all are counted
     */
    public record Request(@Nullable String topic, @Nullable Integer limit) {}

    @Override
    public Operation<Request, DoctorReport> operation() {
        return OPERATION;
    }

    @Override
    public Future<DoctorReport> handle(Request request, AdminCall call) {
        TopicView topic = request.topic == null ? null : call.topic(request.topic);
        int limit = AdminCall.bounded("limit", request.limit, 10, 1000);
        // This runs on the monitor's threads, since it visits every resource and waits for shards.
        return call.backend().monitor().withAlarms(alarms -> {
            requireToSee(call, topic);
            Scope scope = new Scope(
                    call.caller().account(),
                    topic == null ? null : topic.info().arn(),
                    maySeeAll(call, alarms),
                    topic == null && maySeeOtherAccounts(call));
            return new DoctorRun(call.backend(), alarms, scope, limit).run();
        });
    }

    /**
     * Findings quote subscriptions, messages' attributes and queues' policies, so a user needs permission to read all
     * of those.
     */
    private static void requireToSee(AdminCall call, @Nullable TopicView only) {
        if (call.permit().who().isRootOf(call.caller().account())) {
            return;
        }
        Collection<TopicView> topics = only == null ? call.catalog().topics().list("", "") : List.of(only);
        topics.stream().map(topic -> topic.info().arn()).filter(call::owns).forEach(topic -> {
            call.arn("sns", topic.toString());
            call.requireToo(AdminCall.READ_SUBSCRIPTIONS, topic);
            call.requireToo(AdminCall.READ_MESSAGES, topic);
        });
        Stream<Arn> queues = only == null
                ? call.catalog().queues().list("", "").stream().map(QueueInfo::arn)
                : queuesReachedFrom(call, only).stream();
        queues.filter(call::owns).forEach(queue -> call.requireToo("sqs:GetQueueAttributes", queue));
    }

    /** With only some of the account's alarms, the doctor would report gaps that are not there. */
    private static boolean maySeeAll(AdminCall call, Alarms alarms) {
        return alarms.list("").stream()
                .map(Alarm::arn)
                .filter(call::owns)
                .map(alarm -> new PolicyResource(alarm, null, null))
                .allMatch(alarm -> call.permit().who().refusalByIdentity("cloudwatch:DescribeAlarms", alarm) == null);
    }

    /** Whoever runs the server is told whose data fills it. That is what {@code /metrics} shows, so its rule holds. */
    private static boolean maySeeOtherAccounts(AdminCall call) {
        return call.mayToo("belfry:GetMetrics", Arn.of("belfry", call.caller().region(), Caller.DEFAULT_ACCOUNT, "*"));
    }

    /** The queues of the topic's subscriptions, their dead-letter queues, and so on. */
    private static Set<Arn> queuesReachedFrom(AdminCall call, TopicView topic) {
        Set<Arn> reached = new LinkedHashSet<>();
        topic.subscriptionsFrom(0).stream().flatMap(Doctor::queuesOf).forEach(first -> {
            Arn next = first;
            while (next != null && reached.add(next)) {
                QueueInfo queue = call.catalog().queues().get(next);
                next = queue == null ? null : queue.deadLetterQueue();
            }
        });
        return reached;
    }

    private static Stream<Arn> queuesOf(Subscription subscription) {
        Endpoint endpoint = subscription.endpoint();
        return Stream.concat(
                Stream.ofNullable(subscription.settings().deadLetterQueue()),
                endpoint.protocol() == Protocol.SQS ? Stream.of(Arn.parse(endpoint.address())) : Stream.empty());
    }
}
