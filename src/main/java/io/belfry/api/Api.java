package io.belfry.api;

import io.belfry.common.wire.Service;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** An AWS service's operations by name. */
public record Api(Service service, Map<String, Action> actions, Map<String, Permission> permissions) {
    public static Api of(Service service, Action... actions) {
        Map<String, Action> byName = new HashMap<>();
        for (Action action : actions) {
            byName.put(action.getClass().getSimpleName(), action);
        }
        return new Api(
                service,
                Map.copyOf(byName),
                byName.keySet().stream()
                        .collect(Collectors.toUnmodifiableMap(name -> name, name -> Permission.of(service, name))));
    }
}
