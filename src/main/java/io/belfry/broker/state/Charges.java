package io.belfry.broker.state;

import static java.util.Objects.requireNonNull;

import io.belfry.common.meter.Meters;
import io.belfry.common.share.Holdings;
import io.belfry.model.Arn;
import io.belfry.model.Invariant;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.StoreKeys;
import io.belfry.storage.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Counts the bytes that each {@link Holder} of a shard takes in the store. The charges are committed with the records
 * that they count, so a restart need not read the backlogs.
 */
public final class Charges {
    /** An estimate of what a record and its store key take apart from the body, on disk or in memory. */
    public static final int RECORD_BYTES = 200;

    private final Transaction transaction;
    private final LongSupplier numbers;
    private final Map<Long, Charge> byId = new HashMap<>();
    private final Map<Arn, Charge> outsideRanges = new HashMap<>();
    private final List<Charge> changed = new ArrayList<>();
    private Holdings stored = new Holdings();
    private Holdings kept = new Holdings();

    /** One holder's charge. It is forgotten at the end of a turn that leaves it at zero. */
    final class Charge {
        final long id;
        final Holder holder;
        private long bytes;
        private long keptBytes;
        private long savedBytes;
        private long savedKeptBytes;
        private boolean isChanged;

        private Charge(long id, Holder holder) {
            this.id = id;
            this.holder = holder;
            byId.put(id, this);
            if (holder.generation() == 0) {
                outsideRanges.put(holder.owner(), this);
            }
        }

        void add(long amount, boolean asKept) {
            bytes += amount;
            keptBytes += asKept ? amount : 0;
            if (!isChanged) {
                isChanged = true;
                changed.add(this);
            }
        }
    }

    Charges(Transaction transaction, LongSupplier numbers) {
        this.transaction = transaction;
        this.numbers = numbers;
        transaction.forEach(Kind.CHARGE.prefix(), row -> {
            long id = StoreKeys.generationOf(row.key());
            RecordReader in = new RecordReader(row.value());
            Charge charge = new Charge(id, new Holder(in.arn(), in.flag() ? id : 0, in.flag()));
            charge.bytes = in.number();
            charge.keptBytes = in.number();
            addToTotals(charge);
        });
    }

    /** Adds the charges to the server's totals, and keeps those current until {@link #withdraw}. */
    public void reportTo(Meters meters) {
        moveTo(meters.storedBytes(), meters.keptCharges());
    }

    public void withdraw() {
        moveTo(new Holdings(), new Holdings());
    }

    Charge chargeOf(Holder holder) {
        boolean isRange = holder.generation() != 0;
        Charge known = isRange ? byId.get(holder.generation()) : outsideRanges.get(holder.owner());
        return known != null ? known : new Charge(isRange ? holder.generation() : numbers.getAsLong(), holder);
    }

    Charge withId(long id) {
        return requireNonNull(byId.get(id), "a held body is charged to nobody");
    }

    void save() {
        for (Charge charge : changed) {
            Invariant.check(charge.bytes >= charge.keptBytes && charge.keptBytes >= 0, "a charge fell below zero");
            charge.isChanged = false;
            if (charge.bytes != charge.savedBytes || charge.keptBytes != charge.savedKeptBytes) {
                write(charge);
                addToTotals(charge);
            }
            if (charge.bytes == 0) {
                byId.remove(charge.id);
                outsideRanges.remove(charge.holder.owner(), charge);
            }
        }
        changed.clear();
    }

    private void write(Charge charge) {
        byte[] key = Kind.CHARGE.key(charge.id);
        if (charge.bytes == 0) {
            transaction.delete(key);
            return;
        }
        byte[] value = new RecordWriter(128)
                .arn(charge.holder.owner())
                .flag(charge.holder.generation() != 0)
                .flag(charge.holder.kept())
                .number(charge.bytes)
                .number(charge.keptBytes)
                .toBytes();
        if (charge.savedBytes == 0) {
            transaction.insert(key, value);
        } else {
            transaction.put(key, value);
        }
    }

    private void addToTotals(Charge charge) {
        stored.add(charge.holder.owner(), charge.bytes - charge.savedBytes);
        kept.add(charge.holder.owner(), charge.keptBytes - charge.savedKeptBytes);
        charge.savedBytes = charge.bytes;
        charge.savedKeptBytes = charge.keptBytes;
    }

    private void moveTo(Holdings newStored, Holdings newKept) {
        for (Charge charge : byId.values()) {
            Arn owner = charge.holder.owner();
            stored.add(owner, -charge.savedBytes);
            kept.add(owner, -charge.savedKeptBytes);
            newStored.add(owner, charge.savedBytes);
            newKept.add(owner, charge.savedKeptBytes);
        }
        stored = newStored;
        kept = newKept;
    }
}
