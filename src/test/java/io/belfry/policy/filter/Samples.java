package io.belfry.policy.filter;

import static io.belfry.policy.filter.FilterScope.MESSAGE_ATTRIBUTES;
import static io.belfry.policy.filter.FilterScope.MESSAGE_BODY;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.model.MessageAttribute;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Short ways to write policies and messages. Single quotes stand for double ones. */
final class Samples {
    private Samples() {}

    static String json(String text) {
        return text.replace('\'', '"');
    }

    static FilterPolicy onBody(String policy) {
        return FilterPolicy.parse(json(policy), MESSAGE_BODY);
    }

    static FilterPolicy onAttributes(String policy) {
        return FilterPolicy.parse(json(policy), MESSAGE_ATTRIBUTES);
    }

    static FilterInput body(String text) {
        return new FilterInput(List.of(), json(text).getBytes(UTF_8));
    }

    static FilterInput attribute(String name, String type, String value) {
        return new FilterInput(List.of(new MessageAttribute.Text(name, type, json(value))), new byte[0]);
    }

    static String joined(int count, IntFunction<String> item) {
        return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(","));
    }
}
