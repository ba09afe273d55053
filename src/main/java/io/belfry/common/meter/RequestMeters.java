package io.belfry.common.meter;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A meter for each action that has been called. The names must not come from callers, or the map would be unbounded.
 */
public final class RequestMeters {
    private static final String UNKNOWN = "unknown";

    private final Map<String, Map<String, RequestMeter>> byService = new ConcurrentHashMap<>();
    private final RequestMeter unknown = create(UNKNOWN, UNKNOWN);

    public RequestMeter of(String service, String action) {
        Map<String, RequestMeter> actions = byService.get(service);
        RequestMeter known = actions == null ? null : actions.get(action);
        return known != null ? known : create(service, action);
    }

    /** For requests that are refused before their action is found. */
    public RequestMeter unknown() {
        return unknown;
    }

    /** Live: by service, and then by action. */
    public Map<String, Map<String, RequestMeter>> byService() {
        return byService;
    }

    private RequestMeter create(String service, String action) {
        return byService
                .computeIfAbsent(service, absent -> new ConcurrentHashMap<>())
                .computeIfAbsent(action, absent -> new RequestMeter());
    }
}
