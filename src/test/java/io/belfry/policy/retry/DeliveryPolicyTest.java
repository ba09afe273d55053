package io.belfry.policy.retry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.model.InvalidDocumentException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeliveryPolicyTest {
    private static final String BRIEF = "{'minDelayTarget':3,'maxDelayTarget':8,'numRetries':5}";
    private static final String FILLED =
            "'numMaxDelayRetries':0,'numNoDelayRetries':0,'numMinDelayRetries':0,'backoffFunction':'linear'}";
    private static final String DEFAULT_RETRY = "{'minDelayTarget':20,'maxDelayTarget':20,'numRetries':3," + FILLED;
    private static final String PLAIN = "{'headerContentType':'text/plain; charset=UTF-8'}";

    @Test
    void withoutPoliciesTheDefaultsAreInEffect() {
        assertThat(TopicDeliveryPolicy.effectiveJson(null))
                .isEqualTo(json("{'http':{'defaultHealthyRetryPolicy':" + DEFAULT_RETRY + ",'defaultRequestPolicy':"
                        + PLAIN + ",'disableSubscriptionOverrides':false}}"));
        assertThat(EffectiveDeliveryPolicy.of(null, null).json())
                .isEqualTo(json("{'healthyRetryPolicy':" + DEFAULT_RETRY
                        + ",'sicklyRetryPolicy':null,'throttlePolicy':null,'requestPolicy':" + PLAIN
                        + ",'guaranteed':false}"));
    }

    @Test
    void topicReadsBackWhatWasGivenAndFillsOnlyTheEffectivePolicy() {
        TopicDeliveryPolicy policy = topic("'defaultHealthyRetryPolicy':" + BRIEF + ",'defaultThrottlePolicy':null");
        assertThat(policy.json())
                .isEqualTo(json(
                        "{'http':{'defaultHealthyRetryPolicy':" + BRIEF + ",'disableSubscriptionOverrides':false}}"));
        assertThat(TopicDeliveryPolicy.effectiveJson(policy)).contains(json("'numRetries':5," + FILLED), json(PLAIN));
    }

    @Test
    void subscriptionReadsBackWithNulls() {
        assertThat(subscription("'healthyRetryPolicy':" + BRIEF).json())
                .isEqualTo(
                        json(
                                "{'healthyRetryPolicy':{'minDelayTarget':3,'maxDelayTarget':8,'numRetries':5,'numMaxDelayRetries':null,"
                                        + "'numNoDelayRetries':null,'numMinDelayRetries':null,'backoffFunction':null},"
                                        + "'sicklyRetryPolicy':null,'throttlePolicy':null,'requestPolicy':null,'guaranteed':false}"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "'healthyRetryPolicy':{'minDelayTarget':40,'numRetries':2,'backoffFunction':'EXPONENTIAL'}",
                "'healthyRetryPolicy':{'minDelayTarget':36,'maxDelayTarget':36,'numRetries':100}",
                "'sicklyRetryPolicy':" + BRIEF + ",'throttlePolicy':{},'requestPolicy':{}",
                "'throttlePolicy':{'maxReceivesPerSecond':7},'requestPolicy':{'headerContentType':'Application/JSON; charset=UTF-8'}"
            })
    void storedFormParsesToAnEqualPolicy(String blocks) {
        SubscriptionDeliveryPolicy own = SubscriptionDeliveryPolicy.parse(json("{" + blocks + "}"), false);
        assertThat(SubscriptionDeliveryPolicy.parse(own.json(), false))
                .isEqualTo(own)
                .hasSameHashCodeAs(own)
                .isNotEqualTo(subscription("'guaranteed':true"));
        TopicDeliveryPolicy topic = topic(blocks.replace("'healthy", "'defaultHealthy")
                .replace("'sickly", "'defaultSickly")
                .replace("'throttle", "'defaultThrottle")
                .replace("'request", "'defaultRequest"));
        assertThat(TopicDeliveryPolicy.parse(topic.json()))
                .isEqualTo(topic)
                .hasSameHashCodeAs(topic)
                .isNotEqualTo(topic("'disableSubscriptionOverrides':true"));
    }

    @Test
    void eachBlockComesFromTheSubscriptionUnlessTheTopicForbidsIt() {
        String defaults =
                "'defaultHealthyRetryPolicy':" + BRIEF + ",'defaultThrottlePolicy':{'maxReceivesPerSecond':9}";
        SubscriptionDeliveryPolicy own = subscription(
                "'healthyRetryPolicy':{'minDelayTarget':1,'numRetries':6,'numNoDelayRetries':1,"
                        + "'numMinDelayRetries':2,'numMaxDelayRetries':3,'backoffFunction':'GEOMETRIC'},'requestPolicy':{'headerContentType':'text/csv'}");
        assertThat(EffectiveDeliveryPolicy.of(topic(defaults), own))
                .isEqualTo(new EffectiveDeliveryPolicy(
                        new RetryPolicy(1, 20, 6, 1, 2, 3, BackoffFunction.GEOMETRIC), 9, "text/csv"));
        assertThat(EffectiveDeliveryPolicy.of(topic(defaults + ",'disableSubscriptionOverrides':true"), own))
                .isEqualTo(new EffectiveDeliveryPolicy(
                        new RetryPolicy(3, 8, 5, 0, 0, 0, BackoffFunction.LINEAR), 9, "text/plain; charset=UTF-8"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'minDelayTarget':0                                       | .numRetries must be specified
            'numRetries':101                                         | .minDelayTarget must be specified
            'numRetries':'1'                                         | .numRetries type mismatch, expecting integer, received a string
            'numRetries':1.5                                         | .numRetries type mismatch
            'numRetries':4294967297                                  | .numRetries is out of range
            'numRetries':1,'minDelayTarget':0                        | .minDelayTarget must be greater than or equal to 1
            'numRetries':1,'minDelayTarget':5,'maxDelayTarget':4     | .maxDelayTarget must be greater than or equal to 5
            'numRetries':1,'minDelayTarget':5,'maxDelayTarget':3601  | .maxDelayTarget must be less than or equal to 3600
            'numRetries':101,'minDelayTarget':1                      | .numRetries must be less than or equal to 100
            'numRetries':1,'minDelayTarget':1,'numNoDelayRetries':-1 | .numNoDelayRetries must be greater than or equal to 0
            'numRetries':1,'minDelayTarget':1,'numNoDelayRetries':2  | .numRetries must be greater than or equal to total of
            'numRetries':2,'minDelayTarget':1801                     | : Total policy retry time cannot be greater than 3600 seconds
            'backoffFunction':'cubic'                                | .backoffFunction]: the value [cubic] is not a valid backoff function
            """)
    void badRetryBlockIsRefusedByItsPath(String members, String reason) {
        assertThatThrownBy(() -> subscription("'healthyRetryPolicy':{" + members + "}"))
                .isInstanceOf(InvalidDocumentException.class)
                .hasMessageContaining("healthyRetryPolicy" + reason);
        assertThatThrownBy(() -> topic("'defaultHealthyRetryPolicy':{" + members + "}"))
                .isInstanceOf(InvalidDocumentException.class)
                .hasMessageContaining("http.defaultHealthyRetryPolicy" + reason);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {oops}                                                        | false | Invalid JSON: Unexpected character
            []                                                            | false | Invalid JSON
            {'http':{}}                                                   | false | Unexpected JSON member: http
            {'guaranteed':[]}                                             | false | guaranteed type mismatch, expecting boolean, received an array
            {'throttlePolicy':{'maxReceivesPerSecond':0}}                 | false | throttlePolicy.maxReceivesPerSecond must be >= 1
            {'requestPolicy':{'headerContentType':'text/xml'}}            | false | requestPolicy: If RawMessageDelivery is disabled
            {'requestPolicy':{'headerContentType':'image/png'}}           | true  | requestPolicy: The Content-Type is not one of
            {'requestPolicy':{'headerContentType':'text/plain;\\r\\nA: b'}} | true  | requestPolicy: The Content-Type can only contain
            """)
    void badSubscriptionPolicyIsRefused(String text, boolean raw, String reason) {
        assertThatThrownBy(() -> SubscriptionDeliveryPolicy.parse(json(text), raw))
                .isInstanceOf(InvalidDocumentException.class)
                .hasMessageStartingWith(reason);
    }

    @Test
    void topicTakesNeitherASubscriptionsMembersNorRawContentTypes() {
        assertThatThrownBy(() -> TopicDeliveryPolicy.parse(json("{'requestPolicy':{}}")))
                .hasMessage("Unexpected JSON member: requestPolicy");
        assertThatThrownBy(() -> topic("'defaultRequestPolicy':{'headerContentType':'text/xml'}"))
                .hasMessageStartingWith(
                        "http.defaultRequestPolicy: Content-Type set at the Topic DeliveryPolicy level");
    }

    private static TopicDeliveryPolicy topic(String members) {
        return TopicDeliveryPolicy.parse(json("{'http':{" + members + "}}"));
    }

    private static SubscriptionDeliveryPolicy subscription(String members) {
        return SubscriptionDeliveryPolicy.parse(json("{" + members + "}"), true);
    }

    private static String json(String text) {
        return text.replace('\'', '"');
    }
}
