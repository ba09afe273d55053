package io.belfry.api.logs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.model.ApiException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilterPatternTest {
    private static final String RECORD =
            "{\"delivery\":{\"providerResponse\":\"Service Unavailable\",\"statusCode\":503},\"status\":\"FAILURE\"}";

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            ''; true
            FAILURE 503; true
            failure; false
            FAILURE 504; false
            "Service Unavailable"; true
            "Unavailable Service"; false
            "\\"status\\":"; true
            ?504 ?503; true
            ?504 ?505; false
            ?504 FAILURE; true
            FAILURE -503; false
            -"Not Found"; true
            { $.status = "FAILURE" }; true
            {$.status!=FAILURE}; false
            { $.status = FAIL* && $.status = *URE && $.status = "*ILU*" }; true
            { $.status = *FAIL }; false
            { $.delivery.statusCode >= 500 && $.delivery.statusCode < 5.04e2 }; true
            { $.delivery.statusCode > 503 || $.delivery.statusCode <= 502 }; false
            { $.delivery.statusCode = 50* }; true
            { $.status = FAILURE || $.status = A && $.status = B }; true
            { ($.status = FAILURE || $.status = A) && $.status = B }; false
            { $.missing != 1 }; false
            """)
    void matchesAsCloudWatchLogsDoes(String pattern, boolean matches) {
        assertThat(FilterPattern.parse(pattern).test(RECORD)).isEqualTo(matches);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            %FAIL.*%; regular expressions
            [a, b]; space-delimited
            "open; not closed
            FAIL*; expected a word
            ?; expected a word
            { $.a = 1; expected }
            { $.a = 1 } b; nothing may follow
            { $.a[0] = 1 }; selector
            { $.a IS NULL }; no other test
            { $.a > b }; needs a number
            { $.a = b*c }; start and the end
            """)
    void anyOtherPatternIsRefusedWithItsReason(String pattern, String reason) {
        assertThatThrownBy(() -> FilterPattern.parse(pattern))
                .isInstanceOf(ApiException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void lengthAndDepthAreBounded() {
        assertThatThrownBy(() -> FilterPattern.parse("a".repeat(1025))).hasMessageContaining("1024");
        assertThatThrownBy(() -> FilterPattern.parse("{" + "(".repeat(1000))).hasMessageContaining("deep");
    }
}
