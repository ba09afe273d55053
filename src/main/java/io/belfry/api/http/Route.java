package io.belfry.api.http;

import io.belfry.api.admin.AdminApi;
import io.belfry.cluster.Cluster;
import io.belfry.delivery.Links;

/** Every kind of path on the port. */
enum Route {
    HEALTH,
    READY,
    CLUSTER,
    METRICS,
    CERTIFICATE,
    ADMIN,
    CONSOLE,
    TWILIO,
    CONFIRMATION_PAGE,
    UNSUBSCRIBE_PAGE,
    /** All others, since a queue's URL is a path too. */
    AWS;

    static Route of(String path) {
        return switch (path) {
            case "/health" -> HEALTH;
            case "/ready" -> READY;
            case Cluster.PATH -> CLUSTER;
            case "/metrics" -> METRICS;
            case ConsoleHandler.PATH -> CONSOLE;
            case TwilioWebhook.PATH -> TWILIO;
            case Links.CONFIRMATION_PAGE -> CONFIRMATION_PAGE;
            case Links.UNSUBSCRIBE_PAGE -> UNSUBSCRIBE_PAGE;
            default -> {
                if (path.endsWith(".pem")) {
                    yield CERTIFICATE;
                }
                if (path.startsWith(AdminApi.PATH)) {
                    yield ADMIN;
                }
                yield path.startsWith(ConsoleHandler.PATH + "/") ? CONSOLE : AWS;
            }
        };
    }
}
