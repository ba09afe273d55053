package io.belfry.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.model.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProviderConfigTest {
    @TempDir
    Path folder;

    @Test
    void mailIsEncryptedUnlessItStaysOnTheMachine() throws IOException {
        EmailConfig local = load("email: {smtp: \"smtp://127.0.0.1:2525\", from: events@example.org}")
                .email();
        EmailConfig remote =
                load("email: {smtp: \"SMTP://Mail.example.org/\", from: '\"Shop, Inc.\" <events@example.org>', username: u, password: hunter2}")
                        .email();

        assertThat(local.relay()).isEqualTo(new ProviderServer("127.0.0.1", 2525, false));
        assertThat(local.startTls()).isFalse();
        assertThat(remote.relay()).isEqualTo(new ProviderServer("mail.example.org", 25, false));
        assertThat(remote.startTls()).isTrue();
        assertThat(remote.fromName()).isEqualTo("Shop, Inc.");
        assertThat(remote.toString()).doesNotContain("hunter2");
        assertThat(load("email: {smtp: 'smtps://[::1]', from: a@b}").email().relay())
                .isEqualTo(new ProviderServer("::1", 465, true));
    }

    @Test
    void pushIsOffUntilItIsNamedAndAnOwnEndpointReplacesEveryHost() throws IOException {
        assertThat(Config.DEFAULT.providers().push()).isEqualTo(new PushConfig(null, null));
        assertThat(load("push: {apns: {}, fcm: {}}").push().toString())
                .contains(
                        "api.push.apple.com",
                        "api.sandbox.push.apple.com",
                        "fcm.googleapis.com",
                        "oauth2.googleapis.com/token");
        assertThat(load("push: {apns: {endpoint: 'https://127.0.0.1:1'}, fcm: {endpoint: 'http://127.0.0.1:1'}}")
                        .push()
                        .toString())
                .doesNotContain("apple", "google");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            email: {smtp: 'smtp://u:hunter2@host', from: a@b}                                       | have keys of their own
            email: {smtp: 'host:25', from: a@b}                                                     | expected smtp://HOST:PORT
            email: {smtp: 'smtp://host', from: nobody}                                              | email.from: expected an address
            email: {smtp: 'smtp://host', from: a@b, password: hunter2}                              | needs a username
            email: {smtp: 'smtp://host', from: a@b, username: u}                                    | email.password
            email: {smtp: 'smtp://host', from: a@b, starttls: false, username: u, password: hunter2} | in clear
            email: {smtp: 'smtp://host', from: a@b, ca-file: belfry.yaml}                           | must hold certificates in PEM
            sms: {smpp: {server: 'smpp://host', system-id: a, password: hunter2hunter2}}            | at most 8
            sms: {twilio: {account-sid: AC1, auth-token: hunter2}}                                  | sms.from
            sms: {from: A, smpp: {server: 'smpp://h', system-id: a, password: b}, twilio: {account-sid: AC1}} | one provider
            sms: {price-per-part: $1}                                                               | a sum in dollars
            push: {apn: {}}                                                                         | push.apns
            """)
    void aMistakeIsNamedWithoutItsSecret(String yaml, String problem) {
        assertThatThrownBy(() -> load(yaml))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining(problem)
                .hasMessageNotContaining("hunter2");
    }

    private ProviderConfig load(String yaml) throws IOException {
        return Config.load(Files.writeString(folder.resolve("belfry.yaml"), yaml), name -> null)
                .providers();
    }
}
