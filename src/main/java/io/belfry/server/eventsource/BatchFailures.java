package io.belfry.server.eventsource;

import com.fasterxml.jackson.databind.JsonNode;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.Json;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Reads which messages of a batch a function says it failed. */
final class BatchFailures {
    private BatchFailures() {}

    /** @throws InvalidDocumentException if the reply is malformed, which fails the whole batch */
    static Set<String> in(String reply, Set<String> batch) {
        JsonNode items;
        try {
            items = member(Json.parse(reply), "batchItemFailures");
        } catch (InvalidDocumentException e) {
            throw new InvalidDocumentException(
                    "the function's reply is not JSON (to ignore replies, set 'report-batch-item-failures: false')");
        }
        if (!items.isArray() && !items.isNull() && !items.isMissingNode()) {
            throw new InvalidDocumentException("the function's batchItemFailures is not a list");
        }
        Set<String> failed = new HashSet<>();
        items.forEach(item -> failed.add(member(item, "itemIdentifier").asText()));
        if (!batch.containsAll(failed)) {
            throw new InvalidDocumentException(
                    "the function's batchItemFailures has an itemIdentifier that is missing, or not of this batch");
        }
        return failed;
    }

    /**
     * Ignores case, because some languages capitalise member names. Missing the list would delete the failed messages.
     */
    private static JsonNode member(JsonNode object, String name) {
        return object.propertyStream()
                .filter(each -> each.getKey().equalsIgnoreCase(name))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(object.path(name));
    }
}
