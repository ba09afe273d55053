package io.belfry.monitoring.alarms;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.belfry.common.wire.JsonCodec;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.belfry.model.Json;
import io.belfry.monitoring.metrics.MetricStat;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;

/** AWS's notification of a change of state, for one topic. It is stored until it has been published. */
record AlarmNotice(Arn alarm, Arn topic, String subject, byte[] message) {
    private static final int MAX_SUBJECT_LENGTH = 100;
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSSZ").withZone(ZoneOffset.UTC);

    static AlarmNotice of(Alarm alarm, AlarmState before, Arn topic) {
        ObjectNode message = Json.object()
                .put("AlarmName", alarm.definition().name())
                .put("AlarmDescription", alarm.definition().description())
                .put("AWSAccountId", alarm.arn().account())
                .put(
                        "AlarmConfigurationUpdatedTimestamp",
                        TIME.format(Instant.ofEpochMilli(alarm.configuredAtMillis())))
                .put("NewStateValue", alarm.status().state().awsName())
                .put("NewStateReason", alarm.status().reason())
                .put(
                        "StateChangeTime",
                        TIME.format(Instant.ofEpochMilli(alarm.status().sinceMillis())))
                .put("Region", Regions.longName(alarm.arn().region()))
                .put("AlarmArn", alarm.arn().toString())
                .put("OldStateValue", before.awsName());
        message.setAll(tree(alarm.definition()::writeActions));
        message.set("Trigger", trigger(alarm.definition()));
        return new AlarmNotice(
                alarm.arn(), topic, subject(alarm), Json.write(message).getBytes(UTF_8));
    }

    static AlarmNotice decode(byte[] stored) {
        RecordReader in = new RecordReader(stored);
        return new AlarmNotice(in.arn(), in.arn(), in.text(), in.bytes());
    }

    byte[] encode() {
        return new RecordWriter()
                .arn(alarm)
                .arn(topic)
                .text(subject)
                .bytes(message)
                .toBytes();
    }

    private static String subject(Alarm alarm) {
        String head = alarm.status().state() + ": \"";
        String tail = "\" in " + Regions.longName(alarm.arn().region());
        String name = alarm.definition().name();
        int room = MAX_SUBJECT_LENGTH - head.length() - tail.length();
        boolean fits = name.codePointCount(0, name.length()) <= room;
        return head
                + (fits ? name : name.substring(0, name.offsetByCodePoints(0, Math.max(0, room - 3))) + "...")
                + tail;
    }

    private static ObjectNode trigger(AlarmDefinition definition) {
        ObjectNode trigger = Json.object();
        MetricStat single = definition.single();
        if (single != null) {
            trigger.setAll(tree(single.metric()::writeTo));
            trigger.put("StatisticType", "Statistic")
                    .put("Statistic", single.statistic().name())
                    .put("Unit", single.unit());
        }
        trigger.put("Period", definition.period()).setAll(tree(definition.rule()::writeTo));
        trigger.put("EvaluateLowSampleCountPercentile", "");
        if (single == null) {
            ArrayNode metrics = trigger.putArray("Metrics");
            definition.queries().queries().forEach(query -> metrics.add(tree(query::writeTo)));
        }
        // Only here does AWS spell a dimension in lower case.
        for (JsonNode dimensions : trigger.findValues("Dimensions")) {
            for (JsonNode member : dimensions) {
                ObjectNode dimension = (ObjectNode) member;
                dimension.set("value", dimension.remove("Value"));
                dimension.set("name", dimension.remove("Name"));
            }
        }
        return trigger;
    }

    private static ObjectNode tree(Result members) {
        ObjectNode tree = (ObjectNode) Json.parse(new String(JsonCodec.write(members), UTF_8));
        // A tree would print the threshold 10.0 as 1E+1.
        return tree.has("Threshold")
                ? tree.put("Threshold", tree.path("Threshold").doubleValue())
                : tree;
    }
}
