package io.belfry.policy.retry;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.belfry.model.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The JSON objects that the delivery policies of topics and of subscriptions both have, under different names.
 *
 * @param sickly a retry policy that AWS does not document; it is validated and read back, but has no effect
 */
record PolicyBlocks(
        @Nullable RetryBlock healthy,
        @Nullable RetryBlock sickly,
        @Nullable Integer maxReceivesPerSecond,
        @Nullable String contentType) {

    record BlockNames(String healthy, String sickly, String throttle, String request) {
        List<String> and(String other) {
            return List.of(healthy, sickly, throttle, request, other);
        }
    }

    static final PolicyBlocks NONE = new PolicyBlocks(null, null, null, null);

    private static final String RATE = "maxReceivesPerSecond";
    private static final String CONTENT_TYPE = "headerContentType";

    static PolicyBlocks read(PolicyObject parent, BlockNames names, ContentTypes contentTypes) {
        return new PolicyBlocks(
                RetryBlock.read(parent, names.healthy()),
                RetryBlock.read(parent, names.sickly()),
                readRate(parent.object(names.throttle(), List.of(RATE))),
                readContentType(parent.object(names.request(), List.of(CONTENT_TYPE)), contentTypes));
    }

    private static @Nullable Integer readRate(@Nullable PolicyObject block) {
        if (block == null) {
            return null;
        }
        Integer rate = block.integer(RATE);
        if (rate != null && rate < 1) {
            throw block.invalid(RATE, "must be >= 1");
        }
        return rate;
    }

    private static @Nullable String readContentType(@Nullable PolicyObject block, ContentTypes allowed) {
        if (block == null) {
            return null;
        }
        String contentType = block.text(CONTENT_TYPE);
        if (contentType != null) {
            allowed.check(block, contentType);
        }
        return contentType;
    }

    PolicyBlocks over(PolicyBlocks fallback) {
        return new PolicyBlocks(
                healthy != null ? healthy : fallback.healthy,
                sickly != null ? sickly : fallback.sickly,
                maxReceivesPerSecond != null ? maxReceivesPerSecond : fallback.maxReceivesPerSecond,
                contentType != null ? contentType : fallback.contentType);
    }

    /** Absent blocks are written as null. */
    ObjectNode toJson(BlockNames names) {
        ObjectNode json = Json.object();
        json.set(names.healthy(), healthy == null ? null : healthy.toJson());
        json.set(names.sickly(), sickly == null ? null : sickly.toJson());
        json.set(
                names.throttle(),
                maxReceivesPerSecond == null ? null : Json.object().put(RATE, maxReceivesPerSecond));
        json.set(names.request(), contentType == null ? null : Json.object().put(CONTENT_TYPE, contentType));
        return json;
    }
}
