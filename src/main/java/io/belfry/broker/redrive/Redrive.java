package io.belfry.broker.redrive;

import io.belfry.common.model.StoredEnum;

/**
 * How far a redrive has come.
 *
 * @param failed messages that the subscription did not take; none of them is lost
 * @param ofOthers messages in the dead-letter queue that the topic did not put there for this subscription; they stay
 * @param problem the latest failure, or why it stopped; empty if there was none
 */
public record Redrive(Order.Source source, State state, long delivered, long failed, long ofOthers, String problem) {

    public enum State implements StoredEnum {
        RUNNING(0),
        COMPLETED(1),
        /** It could not go on, or there was no point. */
        STOPPED(2),
        CANCELLED(3);

        private final int code;

        State(int code) {
            this.code = code;
        }

        @Override
        public int code() {
            return code;
        }
    }

    Redrive ended(State how, String why) {
        return new Redrive(source, how, delivered, failed, ofOthers, why);
    }
}
