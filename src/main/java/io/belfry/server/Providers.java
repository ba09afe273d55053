package io.belfry.server;

import io.belfry.api.http.TwilioWebhook;
import io.belfry.broker.shard.Shards;
import io.belfry.broker.topic.Attempt;
import io.belfry.broker.topic.Outcome;
import io.belfry.broker.topic.Subscription;
import io.belfry.config.ProviderConfig;
import io.belfry.config.SmsProvider;
import io.belfry.delivery.Envelopes;
import io.belfry.delivery.Sender;
import io.belfry.delivery.email.EmailSender;
import io.belfry.delivery.inbox.DevInbox;
import io.belfry.delivery.push.PushSender;
import io.belfry.delivery.sms.SmsReplies;
import io.belfry.delivery.sms.SmsSender;
import io.belfry.model.Protocol;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The senders for mail, SMS and push, and the webhook that an SMS provider calls. */
final class Providers implements AutoCloseable {
    private final ProviderConfig config;
    private final @Nullable DevInbox inbox;
    private final EmailSender email;
    private final SmsSender sms;
    private final PushSender push;
    private final @Nullable TwilioWebhook webhook;

    Providers(ServerOptions options, Shards shards, Vertx vertx, Envelopes envelopes) {
        config = options.config().providers();
        Duration timeout = options.config().delivery().timeout();
        inbox = options.mode() == ServerOptions.Mode.PRODUCTION ? null : new DevInbox(options.clock());
        email = new EmailSender(config.email(), inbox, shards.catalog().topics(), envelopes, timeout);
        sms = new SmsSender(config.sms().rules(), config.sms().provider(), inbox, shards, vertx, timeout);
        push = new PushSender(
                config.push(),
                inbox,
                shards,
                vertx,
                options.clock(),
                timeout,
                options.mode() == ServerOptions.Mode.DEV_LENIENT);
        webhook = config.sms().provider() instanceof SmsProvider.Twilio twilio
                ? new TwilioWebhook(twilio.authToken(), envelopes.links().base(), new SmsReplies(shards))
                : null;
    }

    /** Returns the given senders together with those for mail, SMS and push. */
    Map<Protocol, Sender> joining(Map<Protocol, Sender> others) {
        Map<Protocol, Sender> all = new EnumMap<>(others);
        Map.of(Protocol.EMAIL, email, Protocol.EMAIL_JSON, email, Protocol.SMS, sms, Protocol.APPLICATION, push)
                .forEach((protocol, sender) -> all.put(protocol, attempt -> sendIfAllowed(sender, attempt)));
        return all;
    }

    /** The API has checked this already, but a stored subscription or message may be older than the config file. */
    private Future<Outcome> sendIfAllowed(Sender sender, Attempt attempt) {
        Subscription subscription = attempt.subscription();
        for (String account : List.of(subscription.topic().account(), subscription.owner())) {
            String refusal = config.refusal(subscription.endpoint().protocol(), account);
            if (refusal != null) {
                return Future.succeededFuture(new Outcome.Rejected(refusal));
            }
        }
        return sender.send(attempt);
    }

    @Nullable
    DevInbox inbox() {
        return inbox;
    }

    /** Needs running shards. */
    void start() {
        sms.start();
    }

    @Nullable
    TwilioWebhook webhook() {
        return webhook;
    }

    @Override
    public void close() {
        email.close();
        sms.close();
    }
}
