package io.belfry.broker.queue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.belfry.model.ApiException;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Which queues may name this one as their dead-letter queue. */
public record RedriveAllowPolicy(Permission permission, List<Arn> sources) {
    private static final String PERMISSION = "redrivePermission";
    private static final String SOURCES = "sourceQueueArns";
    private static final int MAX_SOURCES = 10;

    public enum Permission {
        ALLOW_ALL("allowAll"),
        DENY_ALL("denyAll"),
        BY_QUEUE("byQueue");

        private final String awsName;

        Permission(String awsName) {
            this.awsName = awsName;
        }
    }

    static RedriveAllowPolicy parse(String text) {
        JsonNode document;
        try {
            document = Json.parse(text);
        } catch (InvalidDocumentException e) {
            throw QueueSettings.invalid("RedriveAllowPolicy", "It is not a valid JSON map.");
        }
        Permission permission = Arrays.stream(Permission.values())
                .filter(each -> each.awsName.equals(document.path(PERMISSION).asText()))
                .findFirst()
                .orElseThrow(() -> QueueSettings.invalid(
                        "RedriveAllowPolicy", PERMISSION + " must be allowAll, denyAll or byQueue."));
        if (document.size() > (document.has(SOURCES) ? 2 : 1)) {
            throw invalid(text, "Only following attributes are supported: [" + PERMISSION + ", " + SOURCES + "].");
        }
        if (document.hasNonNull(SOURCES) && !document.get(SOURCES).isArray()) {
            throw invalid(text, SOURCES + " must be a list.");
        }
        List<Arn> sources = new ArrayList<>();
        for (JsonNode item : document.path(SOURCES)) {
            Arn source = Arn.tryParse(item.asText());
            if (source == null || !source.service().equals("sqs")) {
                throw invalid(text, "Invalid value for " + SOURCES + ": " + item.asText() + ".");
            }
            sources.add(source);
        }
        if ((permission == Permission.BY_QUEUE) == sources.isEmpty() || sources.size() > MAX_SOURCES) {
            throw invalid(
                    text, SOURCES + " must list 1 to " + MAX_SOURCES + " queues with byQueue, and none otherwise.");
        }
        return new RedriveAllowPolicy(permission, List.copyOf(sources));
    }

    boolean admits(Arn source) {
        return permission == Permission.ALLOW_ALL || sources.contains(source);
    }

    String json() {
        ObjectNode document = Json.object().put(PERMISSION, permission.awsName);
        if (!sources.isEmpty()) {
            ArrayNode list = document.putArray(SOURCES);
            sources.forEach(source -> list.add(source.toString()));
        }
        return Json.write(document);
    }

    private static ApiException invalid(String text, String reason) {
        return ErrorCode.INVALID_PARAMETER_VALUE.with(
                "Value " + text + " for parameter RedriveAllowPolicy is invalid. Reason: " + reason);
    }
}
