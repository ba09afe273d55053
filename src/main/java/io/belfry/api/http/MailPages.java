package io.belfry.api.http;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.belfry.api.Access;
import io.belfry.api.Permission;
import io.belfry.api.Permit;
import io.belfry.api.PolicyResource;
import io.belfry.api.SubscribeRecheck;
import io.belfry.broker.shard.Shards;
import io.belfry.broker.topic.DirectTopic;
import io.belfry.broker.topic.Subscribers;
import io.belfry.broker.topic.Subscription;
import io.belfry.broker.topic.SubscriptionName;
import io.belfry.broker.topic.TopicView;
import io.belfry.common.crypto.LinkTokens;
import io.belfry.common.wire.FormFields;
import io.belfry.common.wire.Service;
import io.belfry.delivery.Links;
import io.belfry.model.ApiException;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Serves the pages behind the links in a mail. Mail scanners fetch such links by themselves, so a page only asks, and
 * its button makes the change. SubscribeURL and UnsubscribeURL are API calls too: they show the page to a browser, and
 * act at once for a script.
 */
public record MailPages(Shards shards, LinkTokens tokens, Access access, RequestAuthorizer authorizer) {
    private static final WebPage DEAD_LINK = new WebPage(
            404,
            "This link no longer works",
            "A confirmation link lasts two days, and ends sooner if you unsubscribe or the subscription is removed. If the link was split over several lines, join them and try again.",
            null);

    private static final WebPage NO_SECRET = new WebPage(
            403,
            "This link cannot unsubscribe you",
            "It is from an older message, or a part of it is missing. Use the whole link in a newer message, or ask whoever sends you these messages to end the subscription.",
            null);
    private static final WebPage PROTECTED = new WebPage(
            403,
            "This link cannot end the subscription",
            "It is protected. Ask whoever sends you these messages to end it.",
            null);
    private static final WebPage NOT_ALLOWED = new WebPage(
            403,
            "This subscription is no longer allowed",
            "Whoever subscribed this address may no longer do so. Ask the sender of these messages to subscribe it again.",
            null);

    private sealed interface Link {
        SubscriptionName name();
    }

    private record Confirming(SubscriptionName name, String token, LinkTokens.Claim claim) implements Link {}

    private record Unsubscribing(SubscriptionName name, String secret) implements Link {}

    /** An unsubscribe link whose secret is missing or wrong. */
    private record Unproven(SubscriptionName name) implements Link {}

    /** Returns whether the request was for a page. */
    boolean serve(Exchange exchange) {
        String query = exchange.rawQuery();
        boolean page = exchange.path().equals(Links.CONFIRMATION_PAGE)
                || exchange.path().equals(Links.UNSUBSCRIBE_PAGE);
        if (!page && (query == null || !isLinkInABrowser(exchange, query))) {
            return false;
        }
        Link link = read(
                query,
                page
                        ? exchange.path().equals(Links.CONFIRMATION_PAGE)
                        : requireNonNull(query).startsWith(Links.CONFIRM_QUERY));
        TopicView topic =
                link == null ? null : shards.catalog().topics().get(link.name().topic());
        Subscription subscription =
                link == null ? null : link.name().findIn(shards.catalog().topics());
        if (!page
                && !(link instanceof Unproven)
                && subscription != null
                && !subscription.endpoint().protocol().isEmail()) {
            return false;
        }
        exchange.readBody(() -> answer(exchange, link, topic, subscription), refusal -> {
            authorizer.audit(exchange, refusal);
            refused(refusal, link).sendTo(exchange.response());
        });
        return true;
    }

    private void answer(
            Exchange exchange, @Nullable Link link, @Nullable TopicView topic, @Nullable Subscription subscription) {
        Consumer<Throwable> refuse = fault -> refused(fault, link).sendTo(exchange.response());
        Future.succeededFuture(exchange)
                .compose(read -> {
                    exchange.checkCluster();
                    exchange.beginWork(exchange.ownerOf(null));
                    if (link instanceof Unproven) {
                        authorizer.audit(
                                exchange, "SNS:Unsubscribe", ErrorCode.AUTHORIZATION_ERROR.with(NO_SECRET.title()));
                        return Future.succeededFuture(NO_SECRET);
                    }
                    if (link == null || topic == null) {
                        return Future.succeededFuture(DEAD_LINK);
                    }
                    return exchange.method().equals("POST")
                            ? actAsCall(exchange, link, nameOf(topic))
                            : Future.succeededFuture(ask(link, nameOf(topic), subscription));
                })
                .andThen(done -> exchange.endWork())
                .onComplete(shown -> shown.sendTo(exchange.response()), fault -> {
                    if (!exchange.forwardIfShardAway(
                            fault, () -> answer(exchange, link, topic, subscription), refuse)) {
                        refuse.accept(fault);
                    }
                });
    }

    /** Java's own client asks for HTML and PowerShell's calls itself Mozilla, but both are scripts. */
    private static boolean isLinkInABrowser(Exchange exchange, String query) {
        if ((!query.startsWith(Links.CONFIRM_QUERY) && !query.startsWith(Links.UNSUBSCRIBE_QUERY))
                || query.contains("X-Amz-Signature=")
                || exchange.header("authorization") != null) {
            return false;
        }
        String agent = requireNonNullElse(exchange.header("user-agent"), "");
        boolean browser = (agent.startsWith("Mozilla/")
                        || requireNonNullElse(exchange.header("accept"), "").contains("text/html"))
                && !agent.startsWith("Java/")
                && !agent.contains("PowerShell");
        return exchange.method().equals("HEAD") || (exchange.method().equals("GET") && browser);
    }

    private @Nullable Link read(@Nullable String query, boolean confirms) {
        Map<String, String> fields = new HashMap<>();
        try {
            FormFields.forEachInQuery(query, fields::put);
        } catch (ApiException mangled) {
            return null;
        }
        Arn arn = Arn.tryParse(fields.getOrDefault(confirms ? "TopicArn" : "SubscriptionArn", ""));
        if (arn == null || DirectTopic.is(arn)) {
            return null;
        }
        if (!confirms) {
            SubscriptionName name = SubscriptionName.of(arn);
            if (name == null) {
                return null;
            }
            String secret = fields.getOrDefault(Links.SECRET, "");
            return tokens.isUnsubscribeSecret(name.id(), secret) ? new Unsubscribing(name, secret) : new Unproven(name);
        }
        String token = fields.getOrDefault("Token", "");
        LinkTokens.Claim claim = token.chars().allMatch(HexFormat::isHexDigit)
                ? tokens.claimOf(token, access.clock().wallMillis())
                : null;
        return claim == null ? null : new Confirming(new SubscriptionName(arn, claim.subscriptionId()), token, claim);
    }

    private static WebPage ask(Link link, String topic, @Nullable Subscription subscription) {
        String who = subscription != null && subscription.endpoint().protocol().isEmail()
                ? subscription.endpoint().address()
                : "This address";
        Links here = new Links(".", ".", ".");
        if (link instanceof Confirming confirming) {
            return subscription != null && subscription.status() == Subscription.Status.CONFIRMED
                    ? confirmed(topic)
                    : new WebPage(
                            200,
                            "Confirm your subscription",
                            who + " will get the messages of " + topic + ".",
                            new WebPage.Button(
                                    "Confirm subscription",
                                    here.confirmationPage(link.name().topic(), confirming.token)));
        }
        if (subscription != null && link instanceof Unsubscribing unsubscribing) {
            return new WebPage(
                    200,
                    "Unsubscribe?",
                    who + " will get no more messages from " + topic + ".",
                    new WebPage.Button(
                            "Unsubscribe", here.unsubscribePage(link.name().arn(), unsubscribing.secret)));
        }
        return new WebPage(
                200, "You are unsubscribed", "This subscription has ended, so there is nothing more to do.", null);
    }

    /** A button does the same as an unsigned call, so it has the same quota and audit record. */
    private Future<WebPage> actAsCall(Exchange exchange, Link link, String topic) {
        String action = link instanceof Confirming ? "ConfirmSubscription" : "Unsubscribe";
        Permit permit = authorizer.anonymous(Permission.of(Service.SNS, action), exchange);
        permit.waive();
        permit.requireOfIdentity(PolicyResource.plain(link.name().topic()));
        return Future.future(answer -> permit.run(() -> act(link, topic), answer));
    }

    private Future<WebPage> act(Link link, String topic) {
        return shards.ask(link.name().topic(), state -> {
            Subscribers subscribers =
                    state.topics().require(link.name().topic()).subscribers();
            if (link instanceof Confirming confirming) {
                subscribers.confirm(
                        confirming.claim,
                        Subscription.Trust.UNSIGNED,
                        null,
                        SubscribeRecheck.unsigned(access)::require);
                return confirmed(topic);
            }
            subscribers.unsubscribe(((Unsubscribing) link).name.id(), null);
            return new WebPage(
                    200,
                    "You are unsubscribed",
                    "If that was a mistake, the mail that confirms it has a link to subscribe again.",
                    null);
        });
    }

    private static WebPage confirmed(String topic) {
        return new WebPage(
                200,
                "Subscription confirmed",
                "You will get the messages of " + topic + ". Each has a link to unsubscribe.",
                null);
    }

    private static WebPage refused(Throwable fault, @Nullable Link link) {
        if (!(fault instanceof ApiException refusal)
                || !refusal.code().isSenderFault()
                || refusal.code() == ErrorCode.THROTTLING) {
            return new WebPage(
                    503,
                    "That did not work",
                    "The server cannot store the change at the moment. Please try again in a while.",
                    null);
        }
        if (refusal.code() != ErrorCode.AUTHORIZATION_ERROR) {
            return DEAD_LINK;
        }
        return link instanceof Confirming ? NOT_ALLOWED : PROTECTED;
    }

    private static String nameOf(TopicView topic) {
        String shown = topic.info().settings().displayName();
        return "“" + (shown.isBlank() ? topic.info().arn().resource() : shown) + "”";
    }
}
