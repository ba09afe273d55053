package io.belfry.simulation;

import io.belfry.broker.state.Charges;
import io.belfry.storage.BodyId;
import io.belfry.storage.Kind;
import io.belfry.storage.MemoryStore;
import io.belfry.storage.RecordReader;
import io.belfry.storage.Row;
import io.belfry.storage.StoreKeys;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Works out from a store's records what their holders owe, and compares that with the stored charges. */
final class ChargeAudit {
    private final Map<Long, Long> charged = new HashMap<>();
    private final Map<Long, Long> leastOwed = new HashMap<>();
    private final Map<Long, List<Row>> recordsByBody = new HashMap<>();
    private long keptCharged;

    private ChargeAudit() {}

    static void check(MemoryStore store) {
        new ChargeAudit().run(store);
    }

    private void run(MemoryStore store) {
        for (Row row : Census.rows(store, Kind.CHARGE)) {
            RecordReader in = new RecordReader(row.value());
            var unusedHolder = List.of(in.arn(), in.flag(), in.flag());
            charged.put(StoreKeys.generationOf(row.key()), in.number());
            keptCharged += in.number();
        }
        Stream.of(Kind.values())
                .filter(Kind::holdsBody)
                .flatMap(kind -> Census.rows(store, kind).stream())
                .forEach(row -> recordsByBody
                        .computeIfAbsent(new RecordReader(row.value()).number(), id -> new ArrayList<>())
                        .add(row));

        long owed = 0;
        long leastKept = 0;
        long mostKept = 0;
        for (Map.Entry<Long, List<Row>> body : recordsByBody.entrySet()) {
            long size = BodyId.size(body.getKey());
            List<Row> records = body.getValue();
            long kept = records.stream()
                    .filter(row -> Kind.of(row.key()) == Kind.KEPT)
                    .count();
            owed += size + (long) records.size() * Charges.RECORD_BYTES;
            leastKept += kept * Charges.RECORD_BYTES + (kept == records.size() ? size : 0);
            mostKept += kept * Charges.RECORD_BYTES + (kept > 0 ? size : 0);
            records.forEach(row -> owe(row, Charges.RECORD_BYTES + (records.size() == 1 ? size : 0)));
        }

        long total = charged.values().stream().mapToLong(Long::longValue).sum();
        Violation.unless(total == owed, "the charges do not add up to what is stored", total, owed);
        Violation.unless(
                keptCharged >= leastKept && keptCharged <= mostKept,
                "the kept charges are wrong",
                keptCharged,
                leastKept,
                mostKept);
        leastOwed.forEach((generation, bytes) -> Violation.unless(
                charged.getOrDefault(generation, 0L) >= bytes,
                "a range is not charged for what it alone holds",
                generation));
    }

    private void owe(Row record, long bytes) {
        Kind kind = Kind.of(record.key());
        if (kind != Kind.OUTBOX && kind != Kind.AWAITING_KEY) {
            leastOwed.merge(StoreKeys.generationOf(record.key()), bytes, Long::sum);
        }
    }
}
