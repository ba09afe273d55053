package io.belfry.policy.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.model.InvalidDocumentException;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValidationTest {
    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            {'k':                                  ; failed to parse JSON. Unexpected end-of-input
            {'k':[1e99999999999]}                  ; failed to parse JSON.
            ['k']                                  ; Filter is not an object
            {'k':1}                                ; "k" must be an object or an array
            {'k':{}}                               ; Empty objects are not allowed
            {'k':[]}                               ; Empty arrays are not allowed
            {'k':[[1]]}                            ; Match value must be String, number, true, false, or null
            {'k':[{}]}                             ; Match expression name not found
            {'$or':[{'a':[1]}]}                    ; Unrecognized match type a
            {'k':[{'prefix':'a','exists':true}]}   ; Only one key allowed in match expression
            {'k':[{'prefix':1}]}                   ; prefix match pattern must be a string
            {'k':[{'prefix':{'suffix':'a'}}]}      ; Unsupported prefix pattern: suffix
            {'k':[{'wildcard':['*']}]}             ; wildcard match pattern must be a string
            {'k':[{'wildcard':'a**'}]}             ; Consecutive wildcard characters at pos 1
            {'k':[{'wildcard':'a\\\\b'}]}          ; Invalid escape character at pos 1
            {'k':[{'wildcard':'*a*b*c*'}]}         ; Filter policy is too complex
            {'k':[{'exists':1}]}                   ; exists match pattern must be either true or false.
            {'k':[{'anything-but':null}]}          ; Value of anything-but must be an array or single
            {'k':[{'anything-but':[]}]}            ; Empty arrays are not allowed
            {'k':[{'anything-but':[true]}]}        ; Inside anything but list, start|null|boolean
            {'k':[{'anything-but':[1,'a']}]}       ; Inside anything but list, either all values
            {'k':[{'anything-but':{'cidr':'a'}}]}  ; Unsupported anything-but pattern: cidr
            {'k':[{'anything-but':{'prefix':''}}]} ; Null prefix/suffix not allowed
            {'k':[{'cidr':'10.0.0.0'}]}            ; Malformed CIDR, one '/' required
            {'k':[{'cidr':'10.0.0.0/'}]}           ; Malformed CIDR, mask bits must be an integer
            {'k':[{'cidr':'10.0.0.0/-1'}]}         ; Malformed CIDR, mask bits must not be negative
            {'k':[{'cidr':'10.0.0.0/33'}]}         ; Malformed CIDR, mask bits must not exceed 32
            {'k':[{'cidr':'localhost/8'}]}         ; Nonstandard IP address: localhost
            {'k':[{'numeric':1}]}                  ; Value of numeric must be an array.
            {'k':[{'numeric':[{}]}]}               ; Invalid member in numeric match: {
            {'k':[{'numeric':['!=',1]}]}           ; Unrecognized numeric range operator: !=
            {'k':[{'numeric':['=']}]}              ; Value of equals must be numeric
            {'k':[{'numeric':['=',1,'<',2]}]}      ; Too many elements in numeric expression
            {'k':[{'numeric':['>',1,null]}]}       ; Bad value in numeric range: null
            {'k':[{'numeric':['>',1,'=',2]}]}      ; Bad numeric range operator: =
            {'k':[{'numeric':['>=',1,'<=',1]}]}    ; Bottom must be less than top
            {'k':[{'numeric':['>',1,'<',2,3]}]}    ; Too many terms in numeric range expression
            """)
    void refusesMalformedPolicies(String policy, String reason) {
        assertRefused(policy, reason);
    }

    @Test
    void onlyBodyPoliciesMayNest() {
        assertThatThrownBy(() -> Samples.onAttributes("{'a':{'b':[1]}}"))
                .hasMessage("Filter policy scope MessageAttributes does not support nested filter policy");
    }

    @Test
    void countsLeafKeysTowardsTheLimitOfFive() {
        assertLimit(
                5,
                n -> "{'a':{" + Samples.joined(n, i -> "'k" + i + "':[1]") + "}}",
                "Filter policy can not have more than 5 keys");
    }

    @Test
    void multipliesValuesByLevelsAndAddsBranches() {
        assertLimit(150, n -> "{'a':[" + Samples.joined(n, Integer::toString) + "]}", "Filter policy is too complex");
        assertLimit(
                25,
                n -> "{'a':[1,2,3],'b':{'c':[" + Samples.joined(n, Integer::toString) + "]}}",
                "Filter policy is too complex");
        assertLimit(
                75,
                n -> "{'$or':[" + Samples.joined(n, i -> "{'b':[" + i + "]}") + "],'a':[1,2]}",
                "Filter policy is too complex");
    }

    @Test
    void scoresWildcards() {
        assertLimit(
                10,
                n -> "{'a':[" + Samples.joined(n, i -> "{'wildcard':'" + i + "*'}") + "]}",
                "Filter policy is too complex");
        assertLimit(
                4,
                n -> "{'a':[" + Samples.joined(n, i -> "{'wildcard':'*" + i + "*'}") + "]}",
                "Filter policy is too complex");
    }

    @Test
    void limitsSizeAndDottedLevels() {
        assertLimit(256 * 1024, n -> "{'a':['" + "x".repeat(n - 10) + "']}", "Filter policy can not be larger");
        assertLimit(100, n -> "{'" + "a.".repeat(n - 1) + "a':[1]}", "Filter policy is too complex");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " \n", "{}", " { } "})
    void emptyMeansNoPolicy(String text) {
        assertThat(Samples.onAttributes(text)).isNull();
    }

    @Test
    void readsBackAsWrittenLessWhiteSpace() {
        assertThat(Samples.onBody("{ 'z y' : [ 100.0, 'a\\' b\\\\' ],\n 'a': [ 1e2 ] }")
                        .json())
                .isEqualTo(Samples.json("{'z y':[100.0,'a\\' b\\\\'],'a':[1e2]}"));
    }

    @ParameterizedTest
    @EnumSource
    void scopesGoByTheirExactNames(FilterScope scope) {
        assertThat(FilterScope.named(scope.awsName())).isEqualTo(scope);
        assertThat(FilterScope.named(scope.name())).isNull();
    }

    private static void assertLimit(int limit, IntFunction<String> policyOfSize, String reason) {
        assertThat(Samples.onBody(policyOfSize.apply(limit))).isNotNull();
        assertRefused(policyOfSize.apply(limit + 1), reason);
    }

    private static void assertRefused(String policy, String reason) {
        assertThatThrownBy(() -> Samples.onBody(policy))
                .isInstanceOf(InvalidDocumentException.class)
                .hasMessageStartingWith("FilterPolicy: " + reason);
    }
}
