package io.belfry.cli.bench;

import io.belfry.common.wire.ClientCodec;
import java.time.Duration;

/**
 * What a benchmark sends, and for how long.
 *
 * @param subscriptions of the topic, in the workloads that have one
 * @param backlog if positive, this many messages are sent before any is received, in place of a timed run
 * @param codec how SQS is called; SNS speaks only Query
 */
public record BenchPlan(
        Workload workload,
        int batch,
        int bodyBytes,
        boolean jsonBodies,
        int attributes,
        int subscriptions,
        int connections,
        Duration warmup,
        Duration duration,
        int backlog,
        ClientCodec codec,
        boolean kmsKeys) {

    public enum Workload {
        /** One standard queue. */
        QUEUE,
        /** One FIFO queue with a group for each sender, whose order is checked. */
        FIFO,
        /** A topic whose queues each get every message, raw. */
        FANOUT,
        /** The same, in signed envelopes. */
        ENVELOPE,
        /** The same, in envelopes without a signature. */
        UNSIGNED_ENVELOPE,
        /** A topic whose queues each have a filter on attributes. Each message passes one. */
        FILTER,
        /** The same, with filters on the body. */
        BODY_FILTER;

        public boolean hasTopic() {
            return this != QUEUE && this != FIFO;
        }

        public boolean isFiltered() {
            return this == FILTER || this == BODY_FILTER;
        }

        boolean hasEnvelopes() {
            return this == ENVELOPE || this == UNSIGNED_ENVELOPE;
        }
    }

    int queues() {
        return workload.hasTopic() ? subscriptions : 1;
    }

    /** How many queues get each message. */
    public int copies() {
        return workload.isFiltered() ? 1 : queues();
    }

    /**
     * A long poll on each of thousands of filtered queues would measure the polls, so those queues are drained
     * afterwards.
     */
    boolean receivesWhileSending() {
        return backlog == 0 && !workload.isFiltered();
    }
}
