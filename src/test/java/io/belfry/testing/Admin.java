package io.belfry.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.api.admin.Doctor;
import io.belfry.api.admin.GetRedrive;
import io.belfry.api.admin.ListUndelivered;
import io.belfry.api.admin.Operation;
import io.belfry.api.admin.StartRedrive;
import io.belfry.api.admin.Trace;
import io.belfry.api.admin.doctor.DoctorReport;
import io.belfry.api.admin.doctor.Finding;
import io.belfry.api.admin.doctor.Problem;
import io.belfry.api.admin.doctor.Severity;
import io.belfry.api.sigv4.AccessKey;
import io.belfry.broker.redrive.Order;
import io.belfry.broker.redrive.Redrive;
import io.belfry.broker.resend.ResendProgress;
import io.belfry.cli.client.AlarmClient;
import io.belfry.cli.client.ClientProfile;
import io.belfry.cli.client.Session;
import io.belfry.common.net.HttpTarget;
import io.belfry.model.Arn;
import io.belfry.model.Caller;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.awaitility.Awaitility;

/** The admin API of a loopback server, as the commands use it. */
public final class Admin implements AutoCloseable {
    private final Session session;

    public Admin(String url) {
        this(url, TestServer.KEY_ID);
    }

    public Admin(String url, String keyId) {
        assertThat(url).startsWith("http://127.0.0.1:");
        session = new Session(new ClientProfile(
                HttpTarget.parse(url),
                new AccessKey(keyId, TestServer.SECRET, Caller.DEFAULT_ACCOUNT),
                Caller.DEFAULT_REGION,
                null,
                null));
    }

    /** Repeats the question until the answer is right, and gives that answer. */
    public static <T> T eventually(Callable<T> question, Predicate<T> isRight) {
        return Awaitility.await()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(60))
                .until(question, isRight);
    }

    public <Q, A> A call(Operation<Q, A> operation, Q request) {
        return session.admin(operation, request);
    }

    public Trace.Answer trace(String messageId) {
        return call(Trace.OPERATION, new Trace.Request(messageId, null));
    }

    /** Waits until the subscription's copy of the message has this outcome. */
    public Trace.Copy awaitOutcome(String messageId, String subscription, String outcome) {
        return eventually(
                        () -> call(Trace.OPERATION, new Trace.Request(messageId, subscription))
                                .subscriptions(),
                        copies -> copies.size() == 1 && copies.get(0).outcome().equals(outcome))
                .get(0);
    }

    public DoctorReport doctor(String topic) {
        return call(Doctor.OPERATION, new Doctor.Request(topic, null));
    }

    /** The topic must have exactly one finding of this problem. */
    public Finding finding(String topic, Problem problem) {
        DoctorReport report = doctor(topic);
        List<Finding> found = report.findings().stream()
                .filter(each -> each.problem() == problem)
                .toList();
        assertThat(found).as("%s in %s", problem, report).hasSize(1);
        assertThat(found.get(0).fix()).isNotBlank();
        assertThat(report.healthy()).isEqualTo(report.count(Severity.FAULT) == 0);
        return found.get(0);
    }

    public void createUsualAlarms(String topic, String notified) {
        new AlarmClient(session).createUsual(List.of(Arn.parse(topic)), Arn.parse(notified), 60);
    }

    public ListUndelivered.Answer kept(String arn) {
        return call(ListUndelivered.OPERATION, new ListUndelivered.Request(arn, null, true, 1000, null));
    }

    public ListUndelivered.Answer awaitKept(String arn, long total) {
        return eventually(() -> kept(arn), answer -> answer.total() == total);
    }

    public Redrive redrive(String subscription) {
        return redrive(subscription, Order.Source.KEPT);
    }

    public Redrive redrive(String subscription, Order.Source source) {
        return finish(new StartRedrive.Request(subscription, source, null, null, null, false));
    }

    public Redrive finish(StartRedrive.Request request) {
        call(StartRedrive.OPERATION, request);
        return awaitRedrive(request.subscription(), redrive -> redrive.state() != ResendProgress.State.RUNNING);
    }

    public Redrive awaitRedrive(String subscription, Predicate<Redrive> isThere) {
        return eventually(() -> call(GetRedrive.OPERATION, new GetRedrive.Request(subscription)), isThere);
    }

    @Override
    public void close() {
        session.close();
    }
}
