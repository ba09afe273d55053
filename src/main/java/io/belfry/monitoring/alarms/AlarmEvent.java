package io.belfry.monitoring.alarms;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.belfry.model.Arn;
import io.belfry.model.Json;
import io.belfry.model.StoredEnum;
import io.belfry.monitoring.metrics.AwsNamed;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * An item of an alarm's history. Each alarm's latest items are stored as one record, which outlives the alarm.
 *
 * @param data JSON
 */
public record AlarmEvent(Arn alarm, long timeMillis, Type type, String summary, String data) {
    static final long RETENTION_MILLIS = Duration.ofDays(30).toMillis();
    private static final int KEPT_PER_ALARM = 100;

    public enum Type implements AwsNamed, StoredEnum {
        CONFIGURATION(0, "ConfigurationUpdate"),
        STATE(1, "StateUpdate"),
        ACTION(2, "Action");

        private final int code;
        private final String awsName;

        Type(int code, String awsName) {
            this.code = code;
            this.awsName = awsName;
        }

        @Override
        public int code() {
            return code;
        }

        @Override
        public String awsName() {
            return awsName;
        }
    }

    /** @param change such as Create */
    static AlarmEvent configured(Arn alarm, long now, String change) {
        return new AlarmEvent(
                alarm,
                now,
                Type.CONFIGURATION,
                "Alarm \"" + Alarm.nameIn(alarm) + "\" " + change.toLowerCase(Locale.ROOT) + "d",
                Json.write(Json.object().put("version", "1.0").put("type", change)));
    }

    static AlarmEvent changed(Alarm.Status before, Alarm alarm) {
        Alarm.Status after = alarm.status();
        ObjectNode data = Json.object().put("version", "1.0");
        data.putObject("oldState").put("stateValue", before.state().awsName()).put("stateReason", before.reason());
        data.putObject("newState").put("stateValue", after.state().awsName()).put("stateReason", after.reason());
        String summary = "Alarm updated from " + before.state() + " to " + after.state();
        return new AlarmEvent(alarm.arn(), after.sinceMillis(), Type.STATE, summary, Json.write(data));
    }

    /** @param failure null if the notice was published */
    static AlarmEvent acted(AlarmNotice notice, long now, @Nullable String failure) {
        ObjectNode data = Json.object()
                .put("actionState", failure == null ? "Succeeded" : "Failed")
                .put("notificationResource", notice.topic().toString())
                .put("error", failure);
        String summary = failure == null
                ? "Successfully executed action " + notice.topic()
                : "Failed to execute action " + notice.topic() + ". Received error: \"" + failure + "\"";
        return new AlarmEvent(notice.alarm(), now, Type.ACTION, summary, Json.write(data));
    }

    public String alarmName() {
        return Alarm.nameIn(alarm);
    }

    /** Oldest first. */
    static List<AlarmEvent> decode(byte @Nullable [] stored) {
        List<AlarmEvent> events = new ArrayList<>();
        if (stored != null) {
            RecordReader in = new RecordReader(stored);
            long latest = in.number();
            Arn alarm = in.arn();
            for (int left = in.integer(); left > 0; left--) {
                events.add(new AlarmEvent(alarm, latest - in.number(), in.choice(Type.values()), in.text(), in.text()));
            }
        }
        return events;
    }

    /**
     * Appends this item to a history. Each item gets a distinct time, so times give the order and serve as page tokens.
     */
    byte[] encodeAfter(byte @Nullable [] history) {
        List<AlarmEvent> events = decode(history);
        long time = events.isEmpty() ? timeMillis : Math.max(timeMillis, events.get(events.size() - 1).timeMillis + 1);
        events.add(new AlarmEvent(alarm, time, type, summary, data));
        List<AlarmEvent> kept = events.subList(Math.max(0, events.size() - KEPT_PER_ALARM), events.size());
        RecordWriter out = new RecordWriter().number(time).arn(alarm).number(kept.size());
        kept.forEach(event -> out.number(time - event.timeMillis)
                .choice(event.type)
                .text(event.summary)
                .text(event.data));
        return out.toBytes();
    }
}
