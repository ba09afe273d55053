package io.belfry.trial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.belfry.model.Threads;
import io.belfry.testing.Clients;
import io.belfry.testing.Webhook;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.services.sqs.model.DeleteMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.Message;

/**
 * Mixed load through the AWS SDK that outlives servers: standard and FIFO queues, fan-out from a standard and a FIFO topic, and
 * an HTTP endpoint that often fails. It keeps a {@link TrialLedger}.
 */
public final class Traffic implements AutoCloseable {
    private static final String WEBHOOK = "webhook";

    /** It is read only at the end, so that there is a backlog on disk. */
    private static final String BACKLOG = "fan-backlog";

    private static final Map<String, List<String>> QUEUES_OF_TOPIC =
            Map.of("fan", List.of("fan-a", "fan-b", BACKLOG), "events.fifo", List.of("events-a.fifo", "events-b.fifo"));
    private static final List<String> DIRECT = List.of("jobs", "ledger.fifo");
    private static final List<String> QUEUES = Stream.concat(
                    DIRECT.stream(), QUEUES_OF_TOPIC.values().stream().flatMap(List::stream))
            .toList();
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    private final TrialLedger ledger = new TrialLedger();
    private final Webhook webhook = new Webhook();
    private final List<Sender> senders = Stream.concat(DIRECT.stream(), QUEUES_OF_TOPIC.keySet().stream())
            .flatMap(source -> Stream.of(new Sender(source, "x"), new Sender(source, "y")))
            .toList();
    private final AtomicInteger refusals = new AtomicInteger();
    private volatile int webhookFailsOneIn = 1;

    /** One stream of numbered messages. In a FIFO group, it repeats a message until that is acknowledged. */
    private final class Sender {
        private final String source;
        private final String group;
        private long number = 1;

        Sender(String source, String group) {
            this.source = source;
            this.group = group;
        }

        void send(Clients aws) {
            boolean fifo = source.endsWith(".fifo");
            String name = source + "/" + group + "-" + (fifo ? number : number++);
            String body = ledger.attempt(name);
            if (DIRECT.contains(source)) {
                aws.sqs()
                        .sendMessage(call -> call.queueUrl(urlOf(source))
                                .messageBody(body)
                                .messageGroupId(fifo ? group : null)
                                .messageDeduplicationId(fifo ? name : null));
            } else {
                aws.sns()
                        .publish(call -> call.topicArn("arn:aws:sns:us-east-1:000000000000:" + source)
                                .message(body)
                                .messageGroupId(fifo ? group : null)
                                .messageDeduplicationId(fifo ? name : null));
            }
            ledger.acknowledge(name);
            number += fifo ? 1 : 0;
        }
    }

    /** Threads that call one server until this is closed. */
    public final class Running implements AutoCloseable {
        private final List<Thread> threads = new ArrayList<>();
        private volatile boolean stopping;

        private void repeat(Runnable call) {
            Thread thread = new Thread(() -> {
                while (!stopping) {
                    attempt(call);
                }
            });
            threads.add(thread);
            thread.start();
        }

        @Override
        public void close() {
            stopping = true;
            threads.forEach(Threads::join);
        }
    }

    public Traffic() throws IOException {
        webhook.answerWith(post -> {
            if (webhookFailsOneIn > 0 && ThreadLocalRandom.current().nextInt(webhookFailsOneIn) == 0) {
                return 503;
            }
            ledger.arrive(WEBHOOK, post.body());
            return 200;
        });
    }

    public void createResources(Clients aws) {
        Map<String, String> raw = Map.of("RawMessageDelivery", "true");
        DIRECT.forEach(queue -> aws.createQueue(queue, Map.of()));
        QUEUES_OF_TOPIC.forEach((name, queues) -> {
            String topic = aws.createTopic(name, Map.of());
            queues.forEach(queue -> aws.subscribe(topic, "sqs", aws.arnOf(aws.createQueueFor(topic, queue)), raw));
        });
        webhook.subscribeTo(
                aws, aws.createTopic("fan", Map.of()), Map.of("RawMessageDelivery", "true", "DeliveryPolicy", """
                {"healthyRetryPolicy": {"minDelayTarget": 1, "maxDelayTarget": 1, "numRetries": 100}}"""));
    }

    /** Nothing is consumed, and the endpoint is down. */
    public Running sendOnly(Clients aws) {
        webhookFailsOneIn = 1;
        return startSenders(aws);
    }

    public Running sendAndConsume(Clients aws) {
        webhookFailsOneIn = 5;
        Running running = startSenders(aws);
        QUEUES.stream()
                .filter(queue -> !queue.equals(BACKLOG))
                .forEach(queue -> running.repeat(() -> consume(aws, queue, 1)));
        return running;
    }

    public Set<String> acknowledged() {
        return ledger.acknowledged();
    }

    /** How many calls got a retryable error. */
    public int refusals() {
        return refusals.get();
    }

    /** Waits until this many more messages have been acknowledged. */
    public void awaitMore(int messages) {
        int enough = ledger.acknowledgedCount() + messages;
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(2))
                .atMost(PATIENCE)
                .until(() -> ledger.acknowledgedCount() >= enough);
    }

    /** Drains the server, and fails unless all these messages reach every reader: intact, in order where FIFO, and once. */
    public void audit(Clients aws, Set<String> promised) {
        webhookFailsOneIn = 0;
        await().pollInSameThread().pollDelay(Duration.ZERO).atMost(PATIENCE).untilAsserted(() -> {
            for (String queue : QUEUES) {
                while (consume(aws, queue, 0)) {
                    assertThat(ledger.faults()).isEmpty();
                }
            }
            assertThat(missing(promised).limit(10)).isEmpty();
            assertThat(QUEUES)
                    .allSatisfy(queue -> assertThat(aws.sqs()
                                    .getQueueAttributes(call -> call.queueUrl(urlOf(queue))
                                            .attributeNamesWithStrings(
                                                    "ApproximateNumberOfMessages",
                                                    "ApproximateNumberOfMessagesNotVisible"))
                                    .attributes()
                                    .values())
                            .containsOnly("0"));
        });
        assertThat(ledger.faults()).isEmpty();
        ledger.forgetArrivals();
    }

    @Override
    public void close() {
        webhook.close();
    }

    private Stream<String> missing(Set<String> promised) {
        Map<String, List<String>> readers = new HashMap<>(QUEUES_OF_TOPIC);
        readers.put(
                "fan",
                Stream.concat(readers.get("fan").stream(), Stream.of(WEBHOOK)).toList());
        DIRECT.forEach(queue -> readers.put(queue, List.of(queue)));
        return readers.entrySet().stream()
                .flatMap(source -> ledger.missing(promised, source.getKey(), source.getValue()).stream());
    }

    private Running startSenders(Clients aws) {
        Running running = new Running();
        senders.forEach(sender -> running.repeat(() -> sender.send(aws)));
        return running;
    }

    /** Gives whether there were messages. */
    private boolean consume(Clients aws, String queue, int waitSeconds) {
        List<Message> messages = aws.sqs()
                .receiveMessage(call -> call.queueUrl(urlOf(queue))
                        .maxNumberOfMessages(10)
                        .visibilityTimeout(2)
                        .waitTimeSeconds(waitSeconds))
                .messages();
        if (messages.isEmpty()) {
            return false;
        }
        List<String> names = messages.stream()
                .map(message -> ledger.arrive(queue, message.body()))
                .toList();
        List<DeleteMessageBatchRequestEntry> entries = IntStream.range(0, messages.size())
                .mapToObj(i -> DeleteMessageBatchRequestEntry.builder()
                        .id(Integer.toString(i))
                        .receiptHandle(messages.get(i).receiptHandle())
                        .build())
                .toList();
        aws.sqs()
                .deleteMessageBatch(call -> call.queueUrl(urlOf(queue)).entries(entries))
                .successful()
                .forEach(deleted -> ledger.delete(queue, names.get(Integer.parseInt(deleted.id()))));
        return true;
    }

    /** A call may be cut off or get a retryable error. Any other failure is a fault. */
    private void attempt(Runnable call) {
        try {
            call.run();
            return;
        } catch (AwsServiceException e) {
            if (e.statusCode() == 503) {
                refusals.incrementAndGet();
            } else {
                ledger.fault(e.toString());
            }
        } catch (SdkClientException cutOff) {
            // It may or may not have taken effect.
        } catch (RuntimeException e) {
            ledger.fault(e.toString());
        }
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
    }

    /** The server reads only the path. */
    private static String urlOf(String queue) {
        return "http://127.0.0.1/000000000000/" + queue;
    }
}
