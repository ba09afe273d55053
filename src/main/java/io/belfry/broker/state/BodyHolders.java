package io.belfry.broker.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.belfry.model.Arn;
import io.belfry.storage.Field;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts who holds one body, and decides who is charged for it. A body is charged once: to its holder while it has one,
 * and to the topic that published it while it has several.
 *
 * <p>A body can have 100,000 holders, so they are not listed. The XOR of their ids is enough to name the last one. A
 * body with one holder has no holders record, so once it has left memory that holder is unknown until it releases the
 * body. That holder is charged until then, and the holders that join meanwhile are listed.
 */
final class BodyHolders {
    private int count;
    private long xorOfIds;
    private int keptCount;
    /** The holders that joined while the first holder is unknown. It is null once that holder is known. */
    private @Nullable List<Charges.Charge> joined;

    private Charges.@Nullable Charge payer;
    private boolean paidAsKept;
    private boolean paidAsShared;

    /** @param stored the body's {@link Kind#BODY_HOLDERS} record, if it has one */
    static BodyHolders ofStoredBody(byte @Nullable [] stored, Charges charges) {
        BodyHolders holders = new BodyHolders();
        holders.count = 1;
        holders.joined = new ArrayList<>();
        if (stored != null) {
            RecordReader in = new RecordReader(stored);
            holders.count = in.integer();
            in.added(Field.BODY_PAYER, fields -> holders.readPayer(fields, charges));
        }
        return holders;
    }

    int count() {
        return count;
    }

    /** @param holder null for a body of format 1, which is only counted */
    void add(Charges.@Nullable Charge holder) {
        count++;
        if (holder == null) {
            return;
        }
        holder.add(Charges.RECORD_BYTES, holder.holder.kept());
        if (joined == null) {
            include(holder, 1);
        } else {
            joined.add(holder);
        }
    }

    void remove(Charges.@Nullable Charge holder) {
        count--;
        if (holder == null) {
            return;
        }
        holder.add(-Charges.RECORD_BYTES, holder.holder.kept());
        if (joined == null) {
            include(holder, -1);
        } else if (!joined.remove(holder)) {
            payer = holder;
            paidAsKept = holder.holder.kept();
            joined.forEach(other -> include(other, 1));
            joined = null;
        }
    }

    /**
     * Moves the body's charge to whoever owes it now.
     *
     * @param topic gives the topic that published the body, or null if it was sent to a queue
     * @param someHolder pays for a shared body that has no topic
     */
    void settle(long bytes, Charges charges, Supplier<@Nullable Arn> topic, Arn someHolder) {
        if (joined != null) {
            return;
        }
        if (payer != null) {
            payer.add(-bytes, paidAsKept);
        }
        if (count <= 1) {
            payer = count == 0 ? null : charges.withId(xorOfIds);
        } else if (!paidAsShared) {
            payer = charges.chargeOf(Holder.outsideRanges(requireNonNullElse(topic.get(), someHolder)));
        }
        paidAsShared = count > 1;
        paidAsKept = keptCount > 0;
        if (payer != null) {
            payer.add(bytes, paidAsKept);
        }
    }

    /** Only a body with several holders has this record. */
    byte[] encode(boolean isCharged) {
        return new RecordWriter(32)
                .number(count)
                .added(Field.BODY_PAYER, isCharged ? this : null, (out, self) -> writePayer(out))
                .toBytes();
    }

    private void writePayer(RecordWriter out) {
        out.flag(joined == null);
        if (joined == null) {
            out.number(requireNonNull(payer).id).number(xorOfIds).number(keptCount);
        } else {
            joined.forEach(holder -> out.number(holder.id));
        }
    }

    private BodyHolders readPayer(RecordReader in, Charges charges) {
        if (in.flag()) {
            joined = null;
            payer = charges.withId(in.number());
            xorOfIds = in.number();
            keptCount = in.integer();
            paidAsShared = true;
            paidAsKept = keptCount > 0;
        } else {
            for (int i = 1; i < count; i++) {
                requireNonNull(joined).add(charges.withId(in.number()));
            }
        }
        return this;
    }

    private void include(Charges.Charge holder, int sign) {
        xorOfIds ^= holder.id;
        keptCount += holder.holder.kept() ? sign : 0;
    }
}
