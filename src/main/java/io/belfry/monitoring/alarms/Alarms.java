package io.belfry.monitoring.alarms;

import io.belfry.broker.shard.Shards;
import io.belfry.model.Arn;
import io.belfry.model.Clock;
import io.belfry.model.ErrorCode;
import io.belfry.model.Printable;
import io.belfry.model.Tags;
import io.belfry.monitoring.metrics.FirstShard;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All alarms, held in memory and stored on shard 0. Its methods wait for the shard, so no event loop may call them. */
public final class Alarms {
    private static final Logger LOG = LoggerFactory.getLogger(Alarms.class);
    private static final int MAX_ALARMS = 30_000;

    private final FirstShard<AlarmRecords> store;
    private final Notifier notifier;
    private final Clock clock;
    /** By ARN. Null until it is first needed, and after a commit whose outcome is not known. */
    private @Nullable NavigableMap<String, Alarm> loaded;

    private boolean mayHaveNotices = true;

    public Alarms(Shards shards, Notifier notifier, Clock clock) {
        this.store = new FirstShard<>(shards, AlarmRecords::new);
        this.notifier = notifier;
        this.clock = clock;
    }

    /** Those whose ARN starts with the prefix, in order. */
    public synchronized List<Alarm> list(String prefix) {
        return all().tailMap(prefix).entrySet().stream()
                .takeWhile(entry -> entry.getKey().startsWith(prefix))
                .map(Map.Entry::getValue)
                .toList();
    }

    public synchronized @Nullable Alarm find(Arn arn) {
        return all().get(arn.toString());
    }

    /** An alarm that exists keeps its state and its tags. */
    public synchronized void put(AlarmDefinition definition, boolean actionsEnabled, Tags tags) {
        long now = clock.wallMillis();
        Alarm old = find(definition.arn());
        if (old == null && all().size() >= MAX_ALARMS) {
            throw ErrorCode.ALARM_LIMIT_EXCEEDED.with("A server holds at most " + MAX_ALARMS + " alarms.");
        }
        if (definition.watchesUnknownMetric()) {
            LOG.warn(
                    "The alarm {} watches a metric that Belfry does not have",
                    Printable.of(definition.arn().toString()));
        }
        Alarm.Status status = old != null
                ? old.status()
                : new Alarm.Status(AlarmState.INSUFFICIENT_DATA, "Unchecked: Initial alarm creation", null, now, false);
        Alarm alarm = new Alarm(definition, now, actionsEnabled, old == null ? tags : old.tags(), status);
        save(
                List.of(alarm),
                List.of(AlarmEvent.configured(alarm.arn(), now, old == null ? "Create" : "Update")),
                List.of());
    }

    public synchronized void delete(List<Arn> arns) {
        List<Alarm> gone = existing(arns);
        long now = clock.wallMillis();
        NavigableMap<String, Alarm> all = commit(records -> gone.forEach(alarm -> {
            records.delete(alarm.arn());
            records.addToHistory(AlarmEvent.configured(alarm.arn(), now, "Delete"));
        }));
        gone.forEach(alarm -> all.remove(alarm.arn().toString()));
    }

    public synchronized void enableActions(List<Arn> arns, boolean enabled) {
        long now = clock.wallMillis();
        List<Alarm> changed = existing(arns).stream()
                .map(alarm -> new Alarm(alarm.definition(), now, enabled, alarm.tags(), alarm.status()))
                .toList();
        save(
                changed,
                changed.stream()
                        .map(alarm -> AlarmEvent.configured(alarm.arn(), now, "Update"))
                        .toList(),
                List.of());
    }

    /** False if there is no such alarm. */
    public synchronized boolean retag(Arn arn, UnaryOperator<Tags> change) {
        Alarm alarm = find(arn);
        if (alarm != null) {
            save(List.of(alarm.with(change.apply(alarm.tags()))), List.of(), List.of());
        }
        return alarm != null;
    }

    /** False if there is no such alarm. */
    public synchronized boolean setState(Arn arn, AlarmState state, String reason, @Nullable String reasonData) {
        Alarm alarm = find(arn);
        if (alarm != null) {
            enter(Map.of(alarm, new Alarm.Status(state, reason, reasonData, clock.wallMillis(), true)));
        }
        return alarm != null;
    }

    /** Passes the history of each alarm whose ARN starts with the prefix, deleted ones too. */
    public void history(String prefix, Consumer<AlarmEvent> visitor) {
        store.forEach((records, rest) -> records.histories(prefix, rest), events -> events.forEach(visitor));
    }

    public void expireHistory() {
        long before = store.reachedMillis() - AlarmEvent.RETENTION_MILLIS;
        store.walk((records, rest) -> records.forgetHistoriesBefore(before, rest), slice -> true);
    }

    public synchronized void publishNotices() {
        if (mayHaveNotices) {
            mayHaveNotices = !notifier.publishAll();
        }
    }

    /** Gives each alarm its new status, unless it has changed since it was read. */
    synchronized void enter(Map<Alarm, Alarm.Status> statuses) {
        List<Alarm> changed = new ArrayList<>();
        List<AlarmEvent> events = new ArrayList<>();
        List<AlarmNotice> notices = new ArrayList<>();
        statuses.forEach((old, status) -> {
            if (!old.equals(find(old.arn()))) {
                return;
            }
            Alarm alarm = old.with(status);
            changed.add(alarm);
            if (status.state() != old.status().state()) {
                events.add(AlarmEvent.changed(old.status(), alarm));
                if (alarm.actionsEnabled()) {
                    alarm.definition().topicsFor(status.state()).stream()
                            .distinct()
                            .forEach(topic -> notices.add(
                                    AlarmNotice.of(alarm, old.status().state(), topic)));
                }
            }
        });
        mayHaveNotices |= !notices.isEmpty();
        save(changed, events, notices);
        publishNotices();
    }

    private List<Alarm> existing(List<Arn> arns) {
        return arns.stream().distinct().map(this::find).filter(Objects::nonNull).toList();
    }

    private void save(List<Alarm> alarms, List<AlarmEvent> events, List<AlarmNotice> notices) {
        NavigableMap<String, Alarm> all = commit(records -> {
            alarms.forEach(records::save);
            events.forEach(records::addToHistory);
            notices.forEach(records::addNotice);
        });
        alarms.forEach(alarm -> all.put(alarm.arn().toString(), alarm));
    }

    /** Returns the alarms in memory, for the caller to bring up to date. */
    private NavigableMap<String, Alarm> commit(Consumer<AlarmRecords> change) {
        NavigableMap<String, Alarm> all = all();
        loaded = null;
        loaded = store.ask(records -> {
            change.accept(records);
            return all;
        });
        return all;
    }

    private NavigableMap<String, Alarm> all() {
        if (loaded == null) {
            NavigableMap<String, Alarm> stored = new TreeMap<>();
            store.forEach(AlarmRecords::alarms, alarm -> stored.put(alarm.arn().toString(), alarm));
            loaded = stored;
        }
        return loaded;
    }
}
