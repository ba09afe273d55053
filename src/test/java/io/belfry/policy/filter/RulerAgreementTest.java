package io.belfry.policy.filter;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import software.amazon.event.ruler.Machine;

class RulerAgreementTest {
    /** Leaves out {@code exists}, on which SNS documents other behaviour than Ruler has. */
    @Test
    void bodiesMatchAsTheyDoInEventRuler() throws Exception {
        RandomDocuments random = new RandomDocuments(11, false);
        int matches = 0;
        for (int i = 0; i < 400; i++) {
            FilterPolicy policy = Samples.onBody(random.bodyPolicy());
            Machine ruler = Machine.builder().build();
            ruler.addRule("rule", policy.json());
            for (int j = 0; j < 25; j++) {
                String body = random.body();
                boolean expected = !ruler.rulesForJSONEvent(body).isEmpty();
                assertThat(policy.matches(Samples.body(body)))
                        .as("%s on %s", policy.json(), body)
                        .isEqualTo(expected);
                matches += expected ? 1 : 0;
            }
        }
        assertThat(matches).isBetween(500, 9500);
    }
}
