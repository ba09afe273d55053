package io.belfry.monitoring.alarms;

import io.belfry.common.wire.JsonCodec;
import io.belfry.common.wire.Output;
import io.belfry.model.Arn;
import io.belfry.model.Tags;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import org.jspecify.annotations.Nullable;

/** A CloudWatch alarm, with its definition and its current state. */
public record Alarm(
        AlarmDefinition definition, long configuredAtMillis, boolean actionsEnabled, Tags tags, Status status) {
    private static final String RESOURCE_PREFIX = "alarm:";

    /** @param byHand whether SetAlarmState set it */
    public record Status(
            AlarmState state, String reason, @Nullable String reasonData, long sinceMillis, boolean byHand) {}

    /** An empty name gives the prefix of all the account's alarm ARNs in the region. */
    public static Arn arnOf(String account, String region, String name) {
        return Arn.of("cloudwatch", region, account, RESOURCE_PREFIX + name);
    }

    static String nameIn(Arn arn) {
        return arn.resource().substring(RESOURCE_PREFIX.length());
    }

    static Alarm decode(byte[] stored) {
        RecordReader in = new RecordReader(stored);
        Arn arn = in.arn();
        return new Alarm(
                new AlarmDefinition(JsonCodec.read(in.bytes()), arn.account(), arn.region()),
                in.number(),
                in.flag(),
                Tags.of(in.textMap()),
                new Status(in.choice(AlarmState.values()), in.text(), in.optionalText(), in.number(), in.flag()));
    }

    byte[] encode() {
        return new RecordWriter()
                .arn(arn())
                .bytes(JsonCodec.write(definition::writeTo))
                .number(configuredAtMillis)
                .flag(actionsEnabled)
                .textMap(tags.pairs())
                .choice(status.state)
                .text(status.reason)
                .optionalText(status.reasonData)
                .number(status.sinceMillis)
                .flag(status.byHand)
                .toBytes();
    }

    public Arn arn() {
        return definition.arn();
    }

    /** As AWS's MetricAlarm. */
    public void writeTo(Output out) {
        definition.writeTo(out);
        out.text("AlarmArn", arn().toString());
        out.timestamp("AlarmConfigurationUpdatedTimestamp", configuredAtMillis);
        out.flag("ActionsEnabled", actionsEnabled);
        out.text("StateValue", status.state.awsName());
        out.text("StateReason", status.reason);
        out.text("StateReasonData", status.reasonData);
        out.timestamp("StateUpdatedTimestamp", status.sinceMillis);
        out.timestamp("StateTransitionedTimestamp", status.sinceMillis);
    }

    Alarm with(Status changed) {
        return new Alarm(definition, configuredAtMillis, actionsEnabled, tags, changed);
    }

    Alarm with(Tags changed) {
        return new Alarm(definition, configuredAtMillis, actionsEnabled, changed, status);
    }
}
