package io.belfry.broker.mobile;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.belfry.broker.mobile.ApplicationSettings.Report;
import io.belfry.broker.state.ShardContext;
import io.belfry.broker.topic.DirectTopic;
import io.belfry.model.Arn;
import io.belfry.model.Content;
import io.belfry.model.Json;
import java.time.Instant;
import java.util.UUID;

/**
 * Publishes events about an application's endpoints to its event topics. An event is committed together with the change
 * that caused it, and is delivered afterwards.
 */
public record PushEvents(ShardContext context, DirectTopics direct) {
    private static final String APPLICATION = "Resource";

    /** The application that a stored event is about. */
    public static Arn applicationOf(Content event) {
        return Arn.parse(
                Json.parse(new String(event.text(), UTF_8)).path(APPLICATION).asText());
    }

    void changed(Application application, Report what, UUID device) {
        send(application, what, new DeviceArn(application.arn(), device), Json.object());
    }

    void failed(Application application, DeviceArn device, UUID messageId, int attempts, String reason) {
        send(
                application,
                Report.FAILED,
                device,
                Json.object()
                        .put("DeliveryAttempts", attempts)
                        .put("FailureMessage", reason)
                        .put("FailureType", PushFailure.namedIn(reason).awsName())
                        .put("MessageId", messageId.toString()));
    }

    private void send(Application application, Report what, DeviceArn device, ObjectNode event) {
        Arn topic = application.settings().reports().get(what);
        if (topic != null) {
            String type = what.attribute.substring("Event".length());
            event.put("EndpointArn", device.toString())
                    .put("EventType", type)
                    .put(APPLICATION, application.arn().toString())
                    .put("Service", "SNS")
                    .put("Time", Instant.ofEpochMilli(context.wallTime()).toString());
            direct.write(DirectTopic.forEvents(topic), topic.toString(), type + " event message", Json.write(event));
        }
    }
}
