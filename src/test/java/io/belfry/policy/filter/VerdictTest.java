package io.belfry.policy.filter;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerdictTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'a':[1],'b':{'c':['x']}}            | {'a':1}            | MISSING_KEY     | 'b.c': expected ['x'], but the message has no such key
            {'a':[{'numeric':['>',500]}]}        | {'a':100}          | DIFFERENT_VALUE | 'a': expected [{'numeric':['>',500]}], found 100
            {'a':[1]}                            | {'a':['\\n',null]} | DIFFERENT_VALUE | 'a': expected [1], found ['\\n',null]
            {'$or':[{'a':[1]},{'b':[2],'c':[3]}]} | {'b':2,'c':4.5}   | DIFFERENT_VALUE | 'c': expected [3], found 4.5
            {'a':{'b':[1],'c':[2]}}     | {'a':[{'b':1},{'c':2}]}     | DIFFERENT_VALUE | 'a.c': expected [2], found 2 (but not in the array element that meets the other keys)
            {'a':[1]}                            | words              | INVALID_BODY    | 'a': expected [1], but the body is not a JSON object of at most 100 levels
            """)
    void namesTheKeyThatFailedAndWhy(String policy, String body, Verdict.Cause cause, String description) {
        Verdict.Mismatch mismatch = (Verdict.Mismatch) Samples.onBody(policy).explain(Samples.body(body));

        assertThat(mismatch.cause()).isEqualTo(cause);
        assertThat(mismatch.describe()).isEqualTo(Samples.json(description));
    }

    @Test
    void evenAbsenceNeedsSomeAttribute() {
        assertThat(Samples.onAttributes("{'a':[{'exists':false}]}").explain(Samples.body("{}")))
                .isEqualTo(new Verdict.Mismatch("a", "[{\"exists\":false}]", "", Verdict.Cause.NO_ATTRIBUTES));
    }

    @Test
    void quotesAnInvalidAttribute() {
        assertThat(Samples.onAttributes("{'a':[1]}").explain(Samples.attribute("a", "String.Array", "[1,")))
                .isEqualTo(new Verdict.Mismatch("a", "[1]", "\"[1,\"", Verdict.Cause.INVALID_ATTRIBUTE));
    }

    @Test
    void cutsLongValuesShort() {
        Verdict verdict = Samples.onBody("{'a':[1]}").explain(Samples.body("{'a':'" + "🔔".repeat(5000) + "'}"));

        assertThat(((Verdict.Mismatch) verdict).found()).hasSizeLessThan(210).endsWith("🔔...");
    }
}
