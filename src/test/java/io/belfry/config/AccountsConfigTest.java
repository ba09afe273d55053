package io.belfry.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.model.SetupException;
import io.belfry.policy.access.Identity;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AccountsConfigTest {
    private static final String POLICY =
            "{\"Version\":\"2012-10-17\",\"Statement\":{\"Effect\":\"Allow\",\"Action\":\"sqs:*\",\"Resource\":\"arn:*:010/${aws:username}\"}}";

    @TempDir
    Path home;

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aPolicyIsTheSameInAFileAsJsonAndAsYaml(String encoding) throws IOException {
        Files.writeString(
                home.resolve("p.json"),
                "\uFEFF" + POLICY.replace(",", ",\r\n") + "\r\n\r\n",
                Charset.forName(encoding));

        Config config = load("""
                accounts:
                  012345678901:
                    users:
                      alice:
                        policies:
                          file: p.json
                          json: '%s'
                          yaml:
                            Version: 2012-10-17
                            Statement: {Effect: Allow, Action: "sqs:*", Resource: "arn:*:${NAME}/${aws:username}"}
                """.formatted(POLICY));

        Identity.User alice = (Identity.User) config.accounts().holders().get(1).identity();
        assertThat(alice.account()).isEqualTo("012345678901");
        assertThat(alice.policies().documents()).isEqualTo(Map.of("file", POLICY, "json", POLICY, "yaml", POLICY));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            root-keys: [{id: abc, secret: hush}]                                   | secret: expected 8 to 128
            root-keys: [{id: abc}]                                                 | secret: expected a single value
            root-keys: [{id: abc, secret: hush-hush}, {id: abc, secret: hush-hush}] | another key has this id
            users: {a b: {}}                                                       | a name has 1 to 64
            users: {a: {policy: {}}}                                               | nearest known key is "accounts.000000000000.users.a.policies"
            users: {a: {policies: {p: missing.json}}}                              | there is no file
            users: {a: {policies: {p: }}}                                          | found nothing
            users: {a: {policies: {p: {Statement: {Effect: allow}}}}}              | policies.p: Statement #1: Effect must be
            users: {a: {policies: {p: {Statement: [], Statement: []}}}}            | duplicate key
            users: {a: {policies: {p: &p {Statement: *p}}}}                        | contains itself
            services: [{principal: s3, source-arn: x}]                             | such as s3.amazonaws.com
            services: [{principal: s3.amazonaws.com, source-arn: "arn:aws:x::111111111111:y"}] | an ARN of this account
            """)
    void aFaultIsNamedWithItsLineAndWithoutTheSecret(String account, String cause) {
        assertThatThrownBy(() -> load("accounts:\n  000000000000:\n    " + account))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining(cause)
                .hasMessageContaining("line 3")
                .hasMessageNotContaining("hush");
    }

    private Config load(String yaml) throws IOException {
        return Config.load(Files.writeString(home.resolve("belfry.yaml"), yaml), Map.of("NAME", "010")::get);
    }
}
