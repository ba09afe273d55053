package io.belfry.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.model.InvalidDocumentException;
import io.belfry.model.MessageAttribute;
import io.belfry.policy.filter.FilterIndex;
import io.belfry.policy.filter.FilterInput;
import io.belfry.policy.filter.FilterPolicy;
import io.belfry.policy.filter.FilterScope;
import io.belfry.policy.filter.Verdict;
import java.util.List;
import java.util.function.Supplier;

/** A filter policy, a bar, and a message. The policy, its explanation and the index must agree. */
final class Filters implements Target {
    @Override
    public boolean take(byte[] input) {
        String[] parts = new String(input, UTF_8).split("\\|", 2);
        String message = parts[parts.length - 1];
        List<MessageAttribute> attributes = List.of(
                new MessageAttribute.Text("a", "String", message),
                new MessageAttribute.Text("b", "String.Array", message),
                new MessageAttribute.Text("n", "Number", message));
        boolean accepted = false;
        for (FilterScope scope : FilterScope.values()) {
            FilterPolicy policy;
            try {
                policy = FilterPolicy.parse(parts[0], scope);
            } catch (InvalidDocumentException refused) {
                continue;
            }
            accepted = true;
            if (policy != null) {
                check(policy, () -> new FilterInput(attributes, message.getBytes(UTF_8)));
            }
        }
        return accepted;
    }

    private static void check(FilterPolicy policy, Supplier<FilterInput> message) {
        boolean matches = policy.matches(message.get());
        Verdict verdict = policy.explain(message.get());
        assertThat(verdict instanceof Verdict.Match).as(verdict.toString()).isEqualTo(matches);
        FilterIndex<String> index = new FilterIndex<>();
        index.put("key", policy);
        assertThat(index.matching(message.get())).hasSize(matches ? 1 : 0);
        FilterPolicy reloaded = FilterPolicy.parse(new String(policy.json().getBytes(UTF_8), UTF_8), policy.scope());
        assertThat(reloaded.matches(message.get())).as("as it is stored").isEqualTo(matches);
    }
}
