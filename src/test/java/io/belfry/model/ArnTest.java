package io.belfry.model;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArnTest {
    @Test
    void resourceKeepsItsOwnColons() {
        Arn arn = Arn.parse("arn:aws:sns:eu-west-1:000000000000:orders:1234");

        assertThat(arn.region()).isEqualTo("eu-west-1");
        assertThat(arn.resource()).isEqualTo("orders:1234");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "orders", "arn:aws:sns:eu-west-1:orders", "urn:aws:sns:eu-west-1:0:orders"})
    void otherTextIsNoArn(String text) {
        assertThat(Arn.tryParse(text)).isNull();
    }

    @ParameterizedTest
    @CsvSource({"us-east-1,aws", "cn-north-1,aws-cn", "us-gov-west-1,aws-us-gov"})
    void partitionFollowsTheRegion(String region, String partition) {
        assertThat(Arn.of("sqs", region, "1", "q")).hasToString("arn:" + partition + ":sqs:" + region + ":1:q");
    }
}
