package io.belfry.broker.mobile;

import static io.belfry.broker.mobile.Inside.HOME;
import static io.belfry.broker.mobile.Inside.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.testing.TestServer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.sns.SnsClient;
import software.amazon.awssdk.services.sns.model.SMSSandboxPhoneNumber;

class SmsTest {
    private static final String NUMBER = "+12025550142";

    private Path data;
    private TestServer server;
    private SnsClient sns;

    @BeforeEach
    void start(@TempDir Path folder) {
        data = folder;
        server = TestServer.start(data);
        sns = server.clients().sns();
    }

    @AfterEach
    void stop() {
        server.close();
    }

    @Test
    void settingsAreMergedAndSurviveARestart() {
        set("DefaultSenderID", "Shop");
        set("DefaultSMSType", "Transactional");
        Map.of("DefaultSenderID", "12345", "MonthlySpendLimit", "-1", "DeliveryStatusSuccessSamplingRate", "101")
                .forEach((name, value) -> assertRefused("InvalidParameter", () -> set(name, value)));
        stop();
        start(data);

        assertThat(sns.getSMSAttributes().attributes())
                .isEqualTo(
                        Map.of("MonthlySpendLimit", "1", "DefaultSenderID", "Shop", "DefaultSMSType", "Transactional"));
    }

    @Test
    void aTextOfUpTo1600CharactersIsKeptWithItsNumberAndTheReason() {
        String longest = "é".repeat(1600);
        String id = publish(longest);
        assertRefused("InvalidParameter", () -> publish(longest + "!"));

        assertThat(Inside.awaitKept(server, HOME))
                .containsExactly(new Inside.Kept(
                        id, NUMBER, longest, "no SMS provider is configured: set 'sms' in the config file"));
    }

    @Test
    void aNumberIsOptedOutUntilItIsOptedIn() {
        List<String> numbers =
                IntStream.range(100, 201).mapToObj(i -> "+12025550" + i).toList();
        Inside.onShard(server, state -> {
            numbers.forEach(number -> state.mobile().sms(HOME).optOut(new PhoneNumber(number)));
            return true;
        });
        publish("sale");

        assertThat(sns.listPhoneNumbersOptedOutPaginator().phoneNumbers()).containsExactlyInAnyOrderElementsOf(numbers);
        assertThat(isOptedOut()).isTrue();
        assertThat(Inside.awaitKept(server, HOME))
                .extracting(Inside.Kept::reason)
                .containsExactly("the number has opted out");
        assertRefused("OptedOut", () -> addToSandbox(NUMBER));
        sns.optInPhoneNumber(call -> call.phoneNumber(NUMBER));
        assertThat(isOptedOut()).isFalse();
    }

    @Test
    void aSandboxNumberIsVerifiedOnlyByTheKeptPassword() {
        addToSandbox(NUMBER);
        String password = Inside.awaitKept(server, HOME).get(0).text().replaceAll("[^0-9]", "");
        assertRefused("VerificationException", () -> verify("000000"));
        assertThat(sandbox()).extracting(SMSSandboxPhoneNumber::statusAsString).containsExactly("Pending");

        verify(password);
        assertThat(sandbox()).extracting(SMSSandboxPhoneNumber::statusAsString).containsExactly("Verified");
        sns.deleteSMSSandboxPhoneNumber(call -> call.phoneNumber(NUMBER));
        assertRefused("ResourceNotFound", () -> verify(password));
    }

    @Test
    void anExpiredPasswordVerifiesNothing() {
        SandboxNumber pending = new SandboxNumber(new PhoneNumber(NUMBER), false, "123456", 1000, UUID.randomUUID(), 0);
        assertThat(pending.accepts("123456", 999)).isTrue();
        assertThatThrownBy(() -> pending.accepts("123456", 1000)).hasMessageContaining("expired");
    }

    @Test
    void fiveWrongGuessesSpendAPassword() {
        addToSandbox(NUMBER);
        String password = Inside.awaitKept(server, HOME).get(0).text().replaceAll("[^0-9]", "");
        for (int i = 0; i < 5; i++) {
            assertRefused("VerificationException", () -> verify("000000"));
        }

        assertThatThrownBy(() -> verify(password)).hasMessageContaining("too often");
    }

    @Test
    void spendingStartsAgainWithEachMonth() {
        long january = Instant.parse("2027-01-31T23:59:59Z").toEpochMilli();
        Spending spent = Spending.NONE.plus(7, january).plus(3, january);

        assertThat(spent.micros()).isEqualTo(10);
        assertThat(spent.plus(2, january + 1000).micros()).isEqualTo(2);
        assertThat(spent.plus(-3, january + 1000).micros()).isZero();
    }

    @Test
    void theSandboxHoldsTenNumbers() {
        List<String> numbers =
                IntStream.range(0, 10).mapToObj(i -> "+1202555010" + i).toList();
        numbers.forEach(this::addToSandbox);

        assertRefused("UserError", () -> addToSandbox(NUMBER));
        assertThat(sandbox()).extracting(SMSSandboxPhoneNumber::phoneNumber).isEqualTo(numbers);
    }

    @Test
    void anAccountIsOutOfTheSandboxAndHasNoOriginationNumbers() {
        assertThat(sns.getSMSSandboxAccountStatus(call -> {}).isInSandbox()).isFalse();
        assertThat(sns.listOriginationNumbers(call -> {}).phoneNumbers()).isEmpty();
        assertRefused("ValidationException", () -> sns.listOriginationNumbers(call -> call.maxResults(31)));
    }

    private void set(String name, String value) {
        sns.setSMSAttributes(call -> call.attributes(Map.of(name, value)));
    }

    private String publish(String text) {
        return sns.publish(call -> call.phoneNumber(NUMBER).message(text)).messageId();
    }

    private boolean isOptedOut() {
        return sns.checkIfPhoneNumberIsOptedOut(call -> call.phoneNumber(NUMBER))
                .isOptedOut();
    }

    private void addToSandbox(String number) {
        sns.createSMSSandboxPhoneNumber(call -> call.phoneNumber(number));
    }

    private void verify(String password) {
        sns.verifySMSSandboxPhoneNumber(call -> call.phoneNumber(NUMBER).oneTimePassword(password));
    }

    private List<SMSSandboxPhoneNumber> sandbox() {
        return sns.listSMSSandboxPhoneNumbersPaginator(call -> call.maxResults(3)).phoneNumbers().stream()
                .toList();
    }
}
