package io.belfry.monitoring.alarms;

import static java.util.Objects.requireNonNullElse;

import io.belfry.broker.state.Scan;
import io.belfry.broker.state.ShardContext;
import io.belfry.broker.state.StateMachine;
import io.belfry.model.Arn;
import io.belfry.storage.Kind;
import io.belfry.storage.StoreKeys;
import io.belfry.storage.Transaction;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The stored alarms, their history, and their notifications that are still to be published. */
final class AlarmRecords implements StateMachine {
    private final ShardContext context;
    private final Transaction transaction;

    record StoredNotice(long number, AlarmNotice notice) {}

    AlarmRecords(ShardContext context) {
        this.context = context;
        this.transaction = context.transaction();
    }

    Scan.Slice<Alarm> alarms(@Nullable Scan rest) {
        return requireNonNullElse(rest, Scan.of(Kind.ALARM.prefix())).read(context, row -> Alarm.decode(row.value()));
    }

    void save(Alarm alarm) {
        transaction.put(Kind.ALARM.key(alarm.arn().toString()), alarm.encode());
    }

    void delete(Arn alarm) {
        transaction.delete(Kind.ALARM.key(alarm.toString()));
    }

    /** The history of each alarm whose ARN starts with the prefix. */
    Scan.Slice<List<AlarmEvent>> histories(String prefix, @Nullable Scan rest) {
        return requireNonNullElse(rest, Scan.of(Kind.ALARM_HISTORY.key(prefix)))
                .read(context, row -> AlarmEvent.decode(row.value()));
    }

    void addToHistory(AlarmEvent event) {
        byte[] key = Kind.ALARM_HISTORY.key(event.alarm().toString());
        transaction.put(key, event.encodeAfter(transaction.get(key)));
    }

    Scan.Slice<Boolean> forgetHistoriesBefore(long time, @Nullable Scan rest) {
        return requireNonNullElse(rest, Scan.of(Kind.ALARM_HISTORY.prefix())).deleteOlderThan(context, time);
    }

    Scan.Slice<StoredNotice> notices(@Nullable Scan rest) {
        return requireNonNullElse(rest, Scan.of(Kind.ALARM_NOTICE.prefix()))
                .read(
                        context,
                        row -> new StoredNotice(StoreKeys.numberAt(row.key(), 1), AlarmNotice.decode(row.value())));
    }

    void addNotice(AlarmNotice notice) {
        transaction.put(Kind.ALARM_NOTICE.key(context.nextNumber()), notice.encode());
    }

    void finishNotice(StoredNotice notice, AlarmEvent outcome) {
        transaction.delete(Kind.ALARM_NOTICE.key(notice.number()));
        addToHistory(outcome);
    }
}
