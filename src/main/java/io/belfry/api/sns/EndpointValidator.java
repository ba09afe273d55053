package io.belfry.api.sns;

import static io.belfry.broker.topic.SnsErrors.invalid;

import io.belfry.api.Grant;
import io.belfry.broker.mobile.DeviceArn;
import io.belfry.broker.queue.QueueLimits;
import io.belfry.broker.topic.Endpoint;
import io.belfry.broker.topic.SnsErrors;
import io.belfry.common.net.HttpTarget;
import io.belfry.common.wire.Params;
import io.belfry.delivery.http.AddressGuard;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.belfry.model.Ids;
import io.belfry.model.Protocol;
import java.util.regex.Pattern;

/** Validates a subscription's endpoint for its protocol. */
public final class EndpointValidator {
    private static final int MAX_LENGTH = 2048;
    private static final Pattern EMAIL = Pattern.compile("[^\\s\\p{Cntrl}@<>,;]+@[^\\s\\p{Cntrl}@<>,;]+");
    /** Digits, with single separators between them. */
    private static final Pattern PHONE = Pattern.compile("\\+?[0-9](?:[-./]?[0-9]){1,14}");

    private EndpointValidator() {}

    static Protocol protocol(Params params) {
        String name = Sns.required(params, "Protocol");
        Protocol protocol = Protocol.named(name);
        if (protocol == null) {
            throw invalid("Amazon SNS does not support this protocol string: " + name);
        }
        return protocol;
    }

    public static Endpoint check(
            AddressGuard guard, String subscriberAccount, Arn topic, Protocol protocol, String address) {
        if (address.length() > MAX_LENGTH) {
            throw invalid("Endpoint Reason: It must be at most " + MAX_LENGTH + " characters long");
        }
        if (topic.isFifo() && protocol != Protocol.SQS) {
            throw invalid(
                    "Invalid protocol type: " + protocol.awsName() + " Reason: A FIFO topic delivers only to SQS");
        }
        switch (protocol) {
            case SQS -> {
                if (requireQueue(address).isFifo() && !topic.isFifo()) {
                    throw invalid(
                            "Invalid parameter: Endpoint Reason: FIFO SQS Queues can not be subscribed to standard SNS topics");
                }
            }
            case HTTP, HTTPS -> checkUrl(guard, protocol, address);
            case LAMBDA ->
                requireOwn(subscriberAccount, topic, requireArn(address, "lambda", "function:", "Lambda endpoint ARN"));
            case FIREHOSE ->
                requireOwn(
                        subscriberAccount,
                        topic,
                        requireArn(address, "firehose", "deliverystream/", "Firehose endpoint ARN"));
            case APPLICATION -> checkDevice(subscriberAccount, address);
            case EMAIL, EMAIL_JSON -> {
                if (!EMAIL.matcher(address).matches()) {
                    throw invalid("Email address");
                }
            }
            case SMS -> {
                if (!PHONE.matcher(address).matches()) {
                    throw ErrorCode.INVALID_PARAMETER.with("Invalid SMS endpoint: " + address);
                }
            }
        }
        return new Endpoint(protocol, address);
    }

    /** A push is sent with its application's credentials, so only their owner may ask for one. */
    private static void checkDevice(String subscriberAccount, String address) {
        Arn arn = requireArn(address, "sns", "endpoint/", "Application endpoint arn invalid:" + address);
        SnsErrors.reading("Endpoint Reason: ", () -> DeviceArn.parse(arn));
        if (!arn.account().equals(subscriberAccount)) {
            throw ErrorCode.AUTHORIZATION_ERROR.with("Only the owner of a platform endpoint may subscribe it.");
        }
    }

    /** The queue need not exist yet, but its ARN must be valid. */
    private static Arn requireQueue(String address) {
        Arn queue = requireArn(address, "sqs", "", "SQS endpoint ARN");
        boolean named = Ids.isName(queue.resource(), QueueLimits.MAX_NAME_LENGTH)
                || Ids.isFifoName(queue.resource(), QueueLimits.MAX_NAME_LENGTH);
        if (!named || queue.region().isEmpty() || !Grant.isAccount(queue.account())) {
            throw invalid("SQS endpoint ARN");
        }
        return queue;
    }

    private static Arn requireArn(String address, String service, String resourcePrefix, String blame) {
        Arn arn = Arn.tryParse(address);
        if (arn == null
                || !arn.service().equals(service)
                || !arn.resource().startsWith(resourcePrefix)
                || arn.resource().equals(resourcePrefix)) {
            throw invalid(blame);
        }
        return arn;
    }

    private static void checkUrl(AddressGuard guard, Protocol protocol, String address) {
        if (!address.regionMatches(
                true, 0, protocol.awsName() + "://", 0, protocol.awsName().length() + 3)) {
            throw invalid("Endpoint must match the specified protocol");
        }
        HttpTarget target = SnsErrors.reading("Endpoint Reason: ", () -> HttpTarget.parse(address));
        // This only gives an early error. The real protection is the check on the address that each delivery connects
        // to.
        String refusal = guard.refusalOfLiteral(target.host());
        if (refusal != null) {
            throw ErrorCode.AUTHORIZATION_ERROR.with("Not authorized to subscribe internal endpoints: " + refusal);
        }
    }

    /**
     * Functions and streams are never asked to confirm, so an account that does not own the topic may subscribe only
     * its own.
     */
    private static void requireOwn(String subscriberAccount, Arn topic, Arn target) {
        if (!subscriberAccount.equals(topic.account()) && !subscriberAccount.equals(target.account())) {
            throw ErrorCode.AUTHORIZATION_ERROR.with(
                    "The account " + subscriberAccount + " is not the owner of the endpoint " + target);
        }
    }
}
