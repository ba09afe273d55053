package io.belfry.cli.client;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.belfry.api.Grant;
import io.belfry.broker.queue.QueueSettings;
import io.belfry.broker.topic.Endpoint;
import io.belfry.config.SubscriptionConfig;
import io.belfry.model.Arn;
import io.belfry.model.Caller;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.Json;
import io.belfry.model.Protocol;
import io.belfry.policy.access.Policy;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns what an {@link AccountScan} found into the config file that recreates it. */
public final class Export {
    /**
     * Attributes that are not exported: the read-only ones, and ReplayPolicy, which would start a past replay again.
     */
    private static final Pattern NOT_SETTINGS = Pattern.compile(
            "Approximate.*|.*Timestamp|Effective.*|Subscriptions.*|.*BeginningArchiveTime|QueueArn|TopicArn|SubscriptionArn|Owner|Protocol|Endpoint"
                    + "|SubscriptionPrincipal|PendingConfirmation|ConfirmationWasAuthenticated|Replay(?:Status|Policy)|FifoQueue|FifoTopic");

    private static final Map<String, String> SUBSCRIPTION_DEFAULTS =
            Map.of("RawMessageDelivery", "false", "FilterPolicyScope", "MessageAttributes");
    /** It follows a user name, or stands alone for a token. */
    private static final Pattern MASKED_PASSWORD = Pattern.compile("(?<=:|://)\\*{4}(?=@)");

    private static final String WEBHOOK_SECRET = "Belfry.WebhookSecret";

    private final @Nullable String newAccount;
    private final Set<String> notes = new LinkedHashSet<>();
    private String oldAccount = "";
    private int passwords;
    private int webhookSecrets;

    /** @param newAccount replaces the resources' account wherever it appears; null keeps it */
    public Export(@Nullable String newAccount) {
        this.newAccount = newAccount;
    }

    public JsonNode file(List<AccountScan.Resource> topics, List<AccountScan.Resource> queues) {
        ObjectNode file = Json.object();
        write(file.putObject("topics"), topics);
        write(file.putObject("queues"), queues);
        return file;
    }

    /**
     * ElasticMQ shows its queues to a client of any region, under ARNs of its own region. Belfry would hide them from that client.
     *
     * @param region the one that the calls were signed for
     */
    public AccountScan.Resource asSeenIn(String region, AccountScan.Resource found) {
        if (found.arn().region().equals(region)) {
            return found;
        }
        notes.add("The server ignores regions, and Belfry does not. Its ARNs say "
                + found.arn().region() + "; the file has " + region
                + ". If your clients sign for another, export again with that --region.");
        return found.movedTo(region);
    }

    /** The steps that the user must still take by hand. */
    public Set<String> notes() {
        return notes;
    }

    private void write(ObjectNode section, List<AccountScan.Resource> resources) {
        for (AccountScan.Resource resource : resources) {
            Arn arn = resource.arn();
            oldAccount = arn.account();
            ObjectNode entry = Json.object();
            if (section.has(arn.resource())) {
                section.set(moved(arn.toString()), entry);
            } else {
                section.set(arn.resource(), entry);
                putUnless(entry, "account", moved(arn.account()), Caller.DEFAULT_ACCOUNT);
                putUnless(entry, "region", arn.region(), Caller.DEFAULT_REGION);
            }
            writeAttributes(entry, resource.attributes(), defaultsOf(arn));
            new TreeMap<>(resource.tags()).forEach((key, value) -> {
                if (!key.startsWith("aws:")) {
                    entry.withObjectProperty("tags").put(key, escaped(value));
                }
            });
            resource.subscriptions()
                    .forEach(subscription -> writeSubscription(
                            entry.withArrayProperty("subscriptions").addObject(), arn, subscription));
        }
    }

    /**
     * Always writes protocol and endpoint, because the short forms would add queue policies that the original may not
     * have.
     */
    private void writeSubscription(ObjectNode entry, Arn topic, AccountScan.Subscribed subscription) {
        String endpoint = escaped(moved(subscription.endpoint()));
        Matcher masked = MASKED_PASSWORD.matcher(endpoint);
        if (masked.find()) {
            String variable = "ENDPOINT_PASSWORD_" + ++passwords;
            notes.add("Set " + variable + " to the password in " + endpoint + ".");
            endpoint = masked.replaceFirst(Matcher.quoteReplacement("${" + variable + "}"));
        }
        entry.put("protocol", subscription.protocol()).put("endpoint", endpoint);
        Protocol protocol = requireNonNullElse(Protocol.named(subscription.protocol()), Protocol.HTTP);
        if (Grant.isAccount(subscription.owner())) {
            putUnless(
                    entry,
                    "account",
                    moved(subscription.owner()),
                    moved(SubscriptionConfig.usualOwner(topic, new Endpoint(protocol, subscription.endpoint()))));
        }
        if (subscription.attributes() == null) {
            notes.add(
                    "The subscription of " + subscription.endpoint() + " to " + topic
                            + " is unconfirmed or another account's, so its filter and other attributes cannot be read. It is listed without them.");
        } else {
            writeAttributes(entry, subscription.attributes(), SUBSCRIPTION_DEFAULTS);
            // The server returns the secret masked, and the mask is not a valid secret.
            if (subscription.attributes().containsKey(WEBHOOK_SECRET)) {
                String variable = "WEBHOOK_SECRET_" + ++webhookSecrets;
                notes.add("Set " + variable + " to the " + WEBHOOK_SECRET + " of " + endpoint + ".");
                entry.withObjectProperty("attributes").put(WEBHOOK_SECRET, "${" + variable + "}");
            }
        }
        switch (protocol) {
            case LAMBDA -> notes.add("Add " + endpoint + " under 'functions'.");
            case FIREHOSE -> notes.add("Add " + endpoint + " under 'streams'.");
            case APPLICATION -> notes.add("Platform applications and their endpoints are not in the file.");
            case HTTP, HTTPS, EMAIL, EMAIL_JSON ->
                notes.add("A server that applies the file asks its HTTP, HTTPS and email endpoints to confirm.");
            case SQS, SMS -> {}
        }
    }

    private void writeAttributes(ObjectNode entry, Map<String, String> attributes, Map<String, String> defaults) {
        new TreeMap<>(attributes).forEach((name, text) -> {
            if (!text.isEmpty()
                    && !NOT_SETTINGS.matcher(name).matches()
                    && !valueOf(name, text).equals(valueOf(name, defaults.getOrDefault(name, "")))) {
                entry.withObjectProperty("attributes").set(name, rewritten(valueOf(name, text)));
            }
        });
    }

    private static Map<String, String> defaultsOf(Arn arn) {
        if (arn.service().equals("sqs")) {
            return QueueSettings.defaults(arn.isFifo()).attributes();
        }
        return Map.of("Policy", Policy.defaultForTopic(arn).json(), "ContentBasedDeduplication", "false");
    }

    /** A policy as a tree, so that it is written as YAML; any other attribute as its text. */
    private static JsonNode valueOf(String name, String text) {
        try {
            return name.endsWith("Policy") && text.stripLeading().startsWith("{")
                    ? Json.parse(text)
                    : Json.object().textNode(text);
        } catch (InvalidDocumentException e) {
            return Json.object().textNode(text);
        }
    }

    private JsonNode rewritten(JsonNode node) {
        if (node.isObject()) {
            ObjectNode copy = Json.object();
            node.forEachEntry((name, member) -> copy.set(name, rewritten(member)));
            return copy;
        }
        if (node.isArray()) {
            return Json.object()
                    .arrayNode()
                    .addAll(node.valueStream().map(this::rewritten).toList());
        }
        return node.isTextual() ? Json.object().textNode(escaped(moved(node.asText()))) : node;
    }

    /** Replaces the account id if it is the whole text or the account of an ARN. */
    private String moved(String text) {
        if (newAccount == null) {
            return text;
        }
        return text.equals(oldAccount)
                ? newAccount
                : text.startsWith("arn:") ? text.replace(":" + oldAccount + ":", ":" + newAccount + ":") : text;
    }

    /** Stops the config file from expanding a policy's own variables, such as ${aws:username}. */
    private static String escaped(String text) {
        return text.replace("${", "$${");
    }

    private static void putUnless(ObjectNode entry, String key, String value, String usual) {
        if (!value.equals(usual)) {
            entry.put(key, value);
        }
    }
}
