package io.belfry.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.broker.topic.SubscriptionName;
import io.belfry.model.Arn;
import io.belfry.storage.Row;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A store with some of everything, made by the requests in {@code Fixture.txt}. */
final class Fixture {

    /** Such as {@code $receipt=ReceiptHandle}, which names what the answer has in that member. */
    private static final Pattern CAPTURE = Pattern.compile("(\\$\\w+)=(\\w+) (.*)");

    private static final List<String> EXERCISE = Target.linesOf("Exercise");

    static final Fixture INSTANCE = new Fixture();

    final List<Row> rows;
    private final Map<String, String> names = new LinkedHashMap<>(Map.of(
            "$url/",
            "http://belfry.invalid/000000000000/",
            "$sqs:",
            "arn:aws:sqs:us-east-1:000000000000:",
            "$sns:",
            "arn:aws:sns:us-east-1:000000000000:"));

    private Fixture() {
        FuzzedServer sandbox = new FuzzedServer(List.of());
        try (sandbox) {
            for (String line : Target.linesOf("Fixture")) {
                Matcher capture = CAPTURE.matcher(line);
                FuzzedServer.Answer answer = sandbox.send(expand(capture.matches() ? capture.group(3) : line));
                assertThat(answer.status()).as("%s: %s", line, answer.text()).isEqualTo(200);
                if (capture.matches()) {
                    names.put(capture.group(1), valueOf(capture.group(2), answer.text()));
                }
            }
        }
        names.put(
                "$token",
                FuzzedServer.KEYS
                        .tokens()
                        .issue(
                                SubscriptionName.of(Arn.parse(names.get("$webhook")))
                                        .id(),
                                FuzzedServer.START_MILLIS));
        rows = sandbox.rows();
    }

    String expand(String request) {
        String expanded = request;
        for (Map.Entry<String, String> name : names.entrySet()) {
            expanded = expanded.replace(name.getKey(), name.getValue());
        }
        return expanded;
    }

    /** Uses what is stored, in the ways that a bad setting or record could break. */
    List<FuzzedServer.Answer> exercise(FuzzedServer sandbox) {
        return EXERCISE.stream().map(request -> sandbox.send(expand(request))).toList();
    }

    private static String valueOf(String member, String answer) {
        return Pattern.compile(member + "(?:>|\":\")([^<\"]+)")
                .matcher(answer)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }
}
