package io.belfry.server.eventsource;

import io.belfry.api.Backend;
import io.belfry.broker.state.IdleTime;
import io.belfry.config.FunctionConfig;
import io.belfry.delivery.lambda.Functions;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.List;

/** The mappings of the functions that the config file feeds from a queue. It runs on the deliveries' event loop. */
public final class EventSources {
    private final Vertx vertx;
    private final List<FunctionConfig> configs;
    private final Functions functions;
    private final List<EventSourceMapping> mappings = new ArrayList<>();

    public EventSources(Vertx vertx, List<FunctionConfig> configs, Functions functions) {
        this.vertx = vertx;
        this.configs = configs;
        this.functions = functions;
    }

    public void start(Backend backend) {
        for (FunctionConfig function : configs) {
            FunctionConfig.Feed feed = function.feed();
            if (feed != null) {
                mappings.add(new EventSourceMapping(vertx, function, feed, functions.invokerOf(function), backend));
            }
        }
        mappings.forEach(EventSourceMapping::proceed);
    }

    public Future<?> stop() {
        return Future.join(mappings.stream().map(EventSourceMapping::stop).toList());
    }

    public IdleTime idleTime() {
        return mappings.stream().map(EventSourceMapping::idleTime).reduce(IdleTime.ENDLESS, IdleTime::and);
    }
}
