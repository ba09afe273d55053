package io.belfry.api.sns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.broker.topic.Endpoint;
import io.belfry.delivery.http.AddressGuard;
import io.belfry.model.Arn;
import io.belfry.model.Protocol;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EndpointValidatorTest {
    private static final String OWNER = "000000000000";
    private static final String GUEST = "111111111111";

    @ParameterizedTest
    @CsvSource({"LAMBDA, lambda, function:f", "FIREHOSE, firehose, deliverystream/s"})
    void aGuestOfATopicAttachesOnlyItsOwnTargets(Protocol protocol, String service, String resource) {
        Function<String, Endpoint> attach = account -> EndpointValidator.check(
                new AddressGuard(false, List.of()),
                GUEST,
                Arn.of("sns", "us-east-1", OWNER, "t"),
                protocol,
                Arn.of(service, "us-east-1", account, resource).toString());

        assertThat(attach.apply(GUEST).protocol()).isEqualTo(protocol);
        assertThatThrownBy(() -> attach.apply(OWNER)).hasMessageContaining("is not the owner of the endpoint");
    }
}
