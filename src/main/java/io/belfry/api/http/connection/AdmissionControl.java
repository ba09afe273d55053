package io.belfry.api.http.connection;

import io.belfry.common.model.ApiException;
import io.belfry.common.model.ErrorCode;
import io.belfry.common.net.SmallAnswer;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/**
 * Limits the memory in work that the server has accepted and not finished. Under overload it refuses requests with an
 * error that SDKs retry, so the heap does not fill and waits do not grow. Work counts until it is done, even if its
 * caller has disconnected.
 */
public final class AdmissionControl {
    /**
     * Estimates of the heap used besides the body: by a call, by each header or parameter, and by each received
     * message.
     */
    private static final int CALL_BYTES = 512;

    private static final int ITEM_BYTES = 100;
    private static final int MESSAGE_BYTES = 2 << 10;

    /** Deletes and long polls are no larger than this. */
    private static final int SMALL_CALL_BYTES = 6 << 10;

    private final long most;
    private final long mostInOneAnswer;
    private final BooleanSupplier readersLag;
    private final LargeBodyLimiter largeBodies;
    private final AtomicLong inCalls = new AtomicLong();
    private final AtomicLong inMessages = new AtomicLong();

    /**
     * @param most the limit in bytes for large bodies, and also for received messages; all calls together may use twice
     *     as much
     */
    AdmissionControl(long most, BooleanSupplier readersLag) {
        this.most = most;
        // Escaping can make a response seven times as large as its messages, and it is in the heap twice while it is
        // written.
        this.mostInOneAnswer = Math.min(most * 3 / 2, Runtime.getRuntime().maxMemory() / 64);
        this.readersLag = readersLag;
        this.largeBodies = new LargeBodyLimiter(most);
    }

    static ApiException busy() {
        return ErrorCode.SERVICE_UNAVAILABLE.with(
                "The server has more work than it can take, and did nothing with this request. Try again.");
    }

    public LargeBodyLimiter largeBodies() {
        return largeBodies;
    }

    /** The memory that one call has reserved. */
    public final class Ticket {
        private long call;

        /** The shard adds to it, and the event loop reads it only after the shard's answer. */
        private long messages;

        /**
         * Throws if the server is too busy. It runs before the signature is checked, so that a refusal is cheap. The
         * last quarter of the room is kept for small calls.
         */
        public void requireRoom(int bodyBytes) {
            if (inCalls.get() > (bodyBytes > SMALL_CALL_BYTES ? most * 3 / 2 : most * 2)) {
                throw busy();
            }
        }

        public void take(int bodyBytes, int headersAndParameters) {
            change(CALL_BYTES + bodyBytes + (long) ITEM_BYTES * headersAndParameters);
        }

        /**
         * Releases a small call's memory while it long-polls. Waiting is no work, and the connection limit already
         * bounds such calls.
         */
        public void waitForMessages() {
            change(-Math.min(call, SMALL_CALL_BYTES));
        }

        /** Reserves memory for a received message. Returns false if there is no room. */
        public boolean takeMessage(int bytes) {
            long wanted = messages + bytes + MESSAGE_BYTES;
            if (inMessages.get() - messages > most
                    || (messages > 0 && wanted > mostInOneAnswer)
                    || (wanted > SmallAnswer.MAX_BYTES && readersLag.getAsBoolean())) {
                return false;
            }
            inMessages.addAndGet(wanted - messages);
            messages = wanted;
            return true;
        }

        public void release() {
            change(-call);
            if (messages > 0) {
                inMessages.addAndGet(-messages);
                messages = 0;
            }
        }

        private void change(long bytes) {
            if (bytes != 0) {
                call += bytes;
                inCalls.addAndGet(bytes);
            }
        }
    }
}
