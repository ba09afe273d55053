package io.belfry.targets.lambda;

import io.belfry.api.Backend;
import io.belfry.config.FunctionConfig;
import io.belfry.delivery.Envelopes;
import io.belfry.delivery.Sender;
import io.belfry.model.Clock;
import io.belfry.model.Content;
import io.belfry.state.Lull;
import io.belfry.targets.Outside;
import io.belfry.topic.Attempt;
import io.belfry.topic.Outcome;
import io.belfry.topic.Subscription;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The config file's functions, and the sender for the lambda protocol. Lambda acknowledges an event and then retries it
 * from a queue of its own. Here the delivery stays stored until the function has succeeded, so no crash can lose it.
 */
public final class Functions implements Sender {
    private static final Pattern QUALIFIED = Pattern.compile("(.*:function:[^:]+):([\\w$.-]{1,128})");
    private static final Pattern HEADER_TEXT = Pattern.compile("[ -~]*+");

    private final Vertx vertx;
    private final Envelopes envelopes;
    private final Map<String, Target> byArn = new HashMap<>();
    private final List<Feeder> feeders = new ArrayList<>();

    private record Target(FunctionConfig config, Invoker invoker) {}

    /** @param environment the server's, of which a local function gets only a few harmless variables */
    public Functions(
            List<FunctionConfig> functions,
            Outside outside,
            Envelopes envelopes,
            Clock clock,
            String serverUrl,
            Function<String, @Nullable String> environment) {
        this.vertx = outside.vertx();
        this.envelopes = envelopes;
        for (FunctionConfig function : functions) {
            Invoker invoker = function.host() instanceof FunctionConfig.LocalCommand command
                    ? new ProcessPool(vertx, function, new Launcher(function, command, serverUrl, environment), clock)
                    : new EndpointInvoker(outside, function, (FunctionConfig.InvokeApi) function.host());
            byArn.put(function.arn().toString(), new Target(function, invoker));
        }
    }

    /** This and all other methods run on the deliveries' event loop. */
    public void startFeeding(Backend backend) {
        for (Target target : byArn.values()) {
            FunctionConfig.Feed feed = target.config.feed();
            if (feed != null) {
                feeders.add(new Feeder(vertx, target.config, feed, target.invoker, backend));
            }
        }
        feeders.forEach(Feeder::proceed);
    }

    public Future<?> stopFeeding() {
        return Future.join(feeders.stream().map(Feeder::stop).toList());
    }

    public Lull lull() {
        return feeders.stream().map(Feeder::lull).reduce(Lull.ENDLESS, Lull::and);
    }

    /** Ends every local process. What they were running is repeated after the restart. */
    public Future<?> close() {
        return Future.join(
                byArn.values().stream().map(target -> target.invoker.close()).toList());
    }

    @Override
    public Future<Outcome> send(Attempt attempt) {
        Subscription subscription = attempt.subscription();
        String address = subscription.endpoint().address();
        Matcher qualified = QUALIFIED.matcher(address);
        String qualifier = qualified.matches() ? qualified.group(2) : null;
        Target target = byArn.get(qualifier == null ? address : qualified.group(1));
        if (target == null) {
            return Future.succeededFuture(
                    new Outcome.Rejected("unknown function: the config file has no " + address + " under 'functions'"));
        }
        String refusal = target.config.topics().refusal(subscription.topic());
        if (refusal != null) {
            return Future.succeededFuture(new Outcome.Rejected(refusal));
        }
        Content content = attempt.body().content();
        String trace = content.traceHeader() != null
                        && HEADER_TEXT.matcher(content.traceHeader()).matches()
                ? content.traceHeader()
                : null;
        Future<Content> envelope = target.config.signed()
                ? envelopes.render(content, attempt.form())
                : Future.succeededFuture(envelopes.renderUnsigned(content, attempt.form()));
        return envelope.compose(copy -> target.invoker.invoke(new Invoker.Invocation(
                        SnsEvent.of(copy, subscription.arn()), attempt.keyed(), qualifier, trace, false)))
                .map(ending -> ending instanceof Ending.Failure failure
                        ? failure.outcome(target.config)
                        : new Outcome.Delivered(((Ending.Returned) ending).status()));
    }
}
