package io.belfry.broker.resend;

import io.belfry.common.crypto.Sealer;
import io.belfry.model.StoredEnum;
import io.belfry.storage.Field;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.SealedText;

/**
 * How far a run has come.
 *
 * @param problem the latest failure, or why the run stopped; empty if there was none
 * @param cursor where to read on in the source; empty at the start
 * @param underWay how many messages have been sent and have no outcome yet
 * @param notBefore when the rate allows the next slice, in steady time
 */
public record ResendProgress(
        State state,
        long delivered,
        long failed,
        long ofOthers,
        String problem,
        byte[] cursor,
        int underWay,
        long notBefore) {
    public static final ResendProgress START = at(new byte[0]);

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

    public static ResendProgress at(byte[] cursor) {
        return new ResendProgress(State.RUNNING, 0, 0, 0, "", cursor, 0, 0);
    }

    public static ResendProgress read(RecordReader in, Sealer sealer) {
        return new ResendProgress(
                in.choice(State.values()),
                in.number(),
                in.number(),
                in.number(),
                in.sealedText(Field.SEALED_REASON).open(sealer),
                in.bytes(),
                in.added(Field.RESEND_UNDER_WAY, RecordReader::integer, 0),
                in.added(Field.RESEND_NOT_BEFORE, RecordReader::number, 0L));
    }

    /** The problem may quote an endpoint, so it is sealed. */
    public RecordWriter writeTo(RecordWriter out, Sealer sealer) {
        return out.choice(state)
                .number(delivered)
                .number(failed)
                .number(ofOthers)
                .sealedText(Field.SEALED_REASON, SealedText.of(problem, sealer))
                .bytes(cursor)
                .added(Field.RESEND_UNDER_WAY, underWay, (field, count) -> field.number(count))
                .added(Field.RESEND_NOT_BEFORE, notBefore, RecordWriter::number);
    }

    public ResendProgress stopped(String why) {
        return new ResendProgress(State.STOPPED, delivered, failed, ofOthers, why, cursor, underWay, notBefore);
    }

    /** Whether the run has ended and its counts are final. */
    public boolean isOver() {
        return state != State.RUNNING && underWay == 0;
    }
}
