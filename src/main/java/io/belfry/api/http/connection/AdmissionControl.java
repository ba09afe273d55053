package io.belfry.api.http.connection;

import io.belfry.common.model.ApiException;
import io.belfry.common.model.ErrorCode;
import io.belfry.common.net.SmallAnswer;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/**
 * Bounds the work that the server has taken on and not finished, so that overload means refusals that SDKs retry, and
 * neither a full heap nor waits without end. Work counts until it is done, even if its caller has hung up.
 */
public final class AdmissionControl {
    /** Heap beyond the body, roughly: for a call, for each header and parameter, and for a message that is handed out. */
    private static final int CALL_BYTES = 512;

    private static final int ITEM_BYTES = 100;
    private static final int MESSAGE_BYTES = 2 << 10;

    /** Deletes, and receives that wait, are no larger. */
    private static final int SMALL_CALL_BYTES = 6 << 10;

    private final long most;
    private final long mostInOneAnswer;
    private final BooleanSupplier readersLag;
    private final LargeBodyLimiter largeBodies;
    private final AtomicLong inCalls = new AtomicLong();
    private final AtomicLong inMessages = new AtomicLong();

    /** @param most the bytes of large bodies; received messages may have as many, and all calls together twice that */
    AdmissionControl(long most, BooleanSupplier readersLag) {
        this.most = most;
        // Escaping can make an answer seven times its messages, and it is in the heap twice while it is written.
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

    /** One call's share. */
    public final class Ticket {
        private long call;

        /** The shard adds to it, and the event loop reads it only after the shard's answer. */
        private long messages;

        /** Comes before the signature is checked, so that a refusal is cheap. The last quarter is kept for small calls. */
        public void requireRoom(int bodyBytes) {
            if (inCalls.get() > (bodyBytes > SMALL_CALL_BYTES ? most * 3 / 2 : most * 2)) {
                throw busy();
            }
        }

        public void take(int bodyBytes, int headersAndParameters) {
            change(CALL_BYTES + bodyBytes + (long) ITEM_BYTES * headersAndParameters);
        }

        /** A usual receive that waits is no work, and the limit on connections bounds those. */
        public void waitForMessages() {
            change(-Math.min(call, SMALL_CALL_BYTES));
        }

        /** Takes room for a message, if there is any.  */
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
