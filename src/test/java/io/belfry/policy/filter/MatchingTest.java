package io.belfry.policy.filter;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.model.MessageAttribute;
import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MatchingTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'red'                                      | 'red'               | 'Red'
            '5'                                        | '5'                 | 5
            300                                        | 3.0e2               | '300'
            0                                          | -0.0                | false
            true                                       | true                | 'true'
            null                                       | null                | []
            'red', 'blue'                              | ['pink', ['blue']]  | {'k': 'red'}
            {'prefix': 'ord'}                          | 'ord'               | 'or'
            {'prefix': '1'}                            | '12'                | 12
            {'suffix': '.png'}                         | 'a.png'             | 'png'
            {'suffix': {'equals-ignore-case': '.PNG'}} | 'a.png'             | 'a.pngs'
            {'equals-ignore-case': 'Éclair'}           | 'éCLAIR'            | 'éclairs'
            {'equals-ignore-case': '𐐀'}                | '𐐨'                 | '𐐩'
            {'wildcard': 'ab*ba'}                      | 'abba'              | 'aba'
            {'wildcard': '*aab*ab*'}                   | 'aaabab'            | 'aaab'
            {'wildcard': 'a*b*b'}                      | 'abb'               | 'ab'
            {'wildcard': '*'}                          | ''                  | 1
            {'wildcard': 'a\\\\*'}                     | 'a*'                | 'ab'
            {'anything-but': 'red'}                    | ['red', 'blue']     | ['red']
            {'anything-but': [1, 2]}                   | '1'                 | 2.0
            {'anything-but': {'prefix': 'a'}}          | 'ba'                | 'ab'
            {'anything-but': {'suffix': ['a', 'b']}}   | 'abc'               | 'cab'
            {'anything-but': {'wildcard': '*.tmp'}}    | 'a.txt'             | 'a.tmp'
            {'numeric': ['=', 1.5]}                    | 15e-1               | 1.50001
            {'numeric': ['>', 0, '<=', 5]}             | 5                   | 0
            {'numeric': ['>=', -1, '<', 5]}            | -1                  | 5
            {'numeric': ['<', 0]}                      | -1e300              | '-1'
            {'cidr': '10.0.0.77/25'}                   | '10.0.0.127'        | '10.0.0.128'
            {'cidr': '10.0.0.1/32'}                    | '10.0.0.1'          | '10.1'
            {'cidr': '0.0.0.0/0'}                      | '255.255.255.255'   | '::1'
            {'cidr': '127.0.0.0/8'}                    | '127.0.0.1'         | 'localhost'
            {'cidr': '2001:db8::/33'}                  | '2001:DB8:7fff::1'  | '2001:db8:8000::'
            {'cidr': '::/0'}                           | '::ffff:10.0.0.1'   | '1::2::3'
            {'cidr': '::/0'}                           | '1:2:3:4:5:6:7:8'   | '1:2:3:4:5:6:7'
            {'exists': true}                           | false               | null
            {'exists': true}                           | [0]                 | ''
            {'exists': true}                           | 'x'                 | {'inner': 1}
            {'exists': false}                          | []                  | 'x'
            {'exists': false}, 'red'                   | 'red'               | 'blue'
            """)
    void eachRuleAcceptsAndRejects(String rules, String accepted, String rejected) {
        assertTellsApart(
                Samples.onBody("{'k': [" + rules + "]}"),
                Samples.body("{'k': " + accepted + "}"),
                Samples.body("{'k': " + rejected + "}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'a':[1],'b':[2]}                      | {'b':2,'a':1,'c':3}               | {'a':1}
            {'a.b':{'c':[1]}}                      | {'a':{'b.c':1}}                   | {'a':{'b':1}}
            {'a':[1],'$or':[{'b':[2]},{'c':[3]}]}  | {'a':1,'c':3}                     | {'b':2,'c':3}
            {'a':{'$or':[{'b':[2]},{'c':[3]}]}}    | {'a':{'b':2}}                     | {'b':2}
            {'$or':[{'prefix':'a'},{'suffix':'z'}]} | {'$or':'ab'}                     | {'prefix':'a'}
            {'a':{'b':[1],'c':[2]}}                | {'a':[{'b':0},[{'b':1,'c':2}]]}   | {'a':[{'b':1},{'c':2}]}
            {'a':{'x':[1]},'b':{'x':[2]}}          | {'a':[{},{'x':1}],'b':[{'x':2}]}  | {'a':[{'x':1}],'b':[]}
            {'a':{'b':[1],'c':[{'exists':false}]}} | {'a':[{'b':1},{'c':2}]}           | {'a':[{'b':1,'c':2},{}]}
            {'a':{'c':[{'exists':false}]}}         | {'a':[{'b':1}]}                   | {'a':[{'b':1},{'c':2}]}
            {'a':[{'exists':false}]}               | {}                                | []
            {'a':[1]}                              | {'a':1}                           | {'a':1} {}
            {'a':[1]}                              | {'a':[1]}                         | {'a':[1
            """)
    void keysFollowTheShapeOfTheBody(String policy, String accepted, String rejected) {
        assertTellsApart(Samples.onBody(policy), Samples.body(accepted), Samples.body(rejected));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'red'                 | String                | red           | ['red']
            'red'                 | String.Colour         | red           | blue
            '7'                   | String                | 7             | 7.0
            'red'                 | String.Array          | [1, 'red']    | red
            true                  | String.Array          | [null, true]  | ['true']
            7                     | Number                | 7.00          | 70
            {'numeric': ['>', 6]} | Number.java.lang.Long | +7            | Infinity
            {'numeric': ['>', 6]} | Number.Array          | [1, 7]        | [7
            {'exists': false}     | String.Array          | []            | [
            """)
    void attributesAreReadByTheirType(String rules, String type, String accepted, String rejected) {
        assertTellsApart(
                Samples.onAttributes("{'a.b': [" + rules + "]}"),
                Samples.attribute("a.b", type, accepted),
                Samples.attribute("a.b", type, rejected));
    }

    @Test
    void binaryAttributesCountAsAbsent() {
        FilterInput input =
                new FilterInput(List.of(new MessageAttribute.Binary("a", "Binary", new byte[1])), new byte[0]);

        assertThat(Samples.onAttributes("{'a': [{'exists': true}]}").matches(input))
                .isFalse();
        assertThat(Samples.onAttributes("{'a': [{'exists': false}]}").matches(input))
                .isTrue();
    }

    @Test
    void longArraysAreNotMultipliedOut() {
        String elements = Samples.joined(10_000, i -> "{'w':1,'x':1},{'x':1,'y':1},{'y':1,'z':1}");
        FilterPolicy policy = Samples.onBody("{'a': {'w': [1], 'x': [1], 'y': [1]}, 'b': {'y': [1], 'z': [1]}}");
        String rest = "],'b':[" + elements + "]}";

        assertTellsApart(
                policy,
                Samples.body("{'a':[" + elements + ",{'w':1,'x':1,'y':1}" + rest),
                Samples.body("{'a':[" + elements + rest));
    }

    @Test
    void longNamesAreNotRepeatedForEachKeyWithinThem() {
        String opening = ("{'" + "n.".repeat(20_000) + "':").repeat(10);
        String wide = opening + "{" + Samples.joined(50_000, i -> "'" + i + "':0") + "}".repeat(11);

        assertThat(Samples.onBody("{'a': [1]}").matches(Samples.body("{'a':1,'b':" + wide + "}")))
                .isTrue();
    }

    @Test
    void bodyBeyondTheNestingLimitIsInvalid() {
        IntFunction<FilterInput> nested =
                depth -> Samples.body("{'a':" + "[".repeat(depth) + 1 + "]".repeat(depth) + "}");

        assertTellsApart(Samples.onBody("{'a': [1]}"), nested.apply(99), nested.apply(500_000));
    }

    @Test
    void wildcardsCopeWithTextThatNearlyMatchesEverywhere() {
        String run = "a".repeat(1_000_000);

        assertTellsApart(
                Samples.onBody("{'k': [{'wildcard': '*" + "a".repeat(200_000) + "b*'}]}"),
                Samples.body("{'k':'" + run + "b'}"),
                Samples.body("{'k':'" + run + "'}"));
    }

    private static void assertTellsApart(FilterPolicy policy, FilterInput accepted, FilterInput rejected) {
        FilterIndex<String> index = new FilterIndex<>();
        index.put("key", policy);

        assertThat(policy.matches(accepted)).isTrue();
        assertThat(policy.explain(accepted)).isInstanceOf(Verdict.Match.class);
        assertThat(index.matching(accepted)).containsExactly("key");
        assertThat(policy.matches(rejected)).isFalse();
        assertThat(policy.explain(rejected)).isInstanceOf(Verdict.Mismatch.class);
        assertThat(index.matching(rejected)).isEmpty();
    }
}
