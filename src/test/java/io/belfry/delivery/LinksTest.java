package io.belfry.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.model.Arn;
import io.belfry.model.Protocol;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LinksTest {
    @ParameterizedTest
    @CsvSource({"EMAIL, https://server", "EMAIL_JSON, https://server", "HTTPS, https://links", "SQS, https://links"})
    void onlyMailKeepsTheServersOwnAddress(Protocol protocol, String base) {
        Links links = new Links("https://server", "https://certificates", "https://links").in(protocol);
        assertThat(links.confirm(Arn.parse("arn:aws:sns:us-east-1:000000000000:orders"), "token"))
                .startsWith(base + "/?");
    }
}
