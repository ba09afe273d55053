package io.belfry.delivery.email;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.icegreen.greenmail.util.GreenMail;
import com.icegreen.greenmail.util.ServerSetup;
import io.belfry.model.Json;
import io.belfry.testing.Clients;
import io.belfry.testing.PlainHttp;
import io.belfry.testing.providers.ProvidedTest;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EmailTest extends ProvidedTest {
    private static final Map<String, String> BROWSER =
            Map.of("Accept", "text/html,application/xhtml+xml,*/*;q=0.8", "User-Agent", "Mozilla/5.0");

    private GreenMail relay;

    private record Reader(String topic, String address, String subscription) {}

    @Override
    protected String config() {
        relay = new GreenMail(new ServerSetup(0, "127.0.0.1", "smtp").dynamicPort());
        relay.getSmtp().getServerSetup().setServerStartupTimeout(30_000);
        relay.start();
        closedLater(relay::stop);
        relay.setUser("belfry@example.org", "belfry", "letmein");
        return withPassword("letmein");
    }

    @Test
    void aNotificationHasItsSubjectItsSenderAndALinkToUnsubscribe() throws Exception {
        Reader reader = confirmed("email");
        setTopic(reader.topic, "KmsMasterKeyId", "alias/aws/sns");
        setTopic(reader.topic, "DisplayName", "Café \"Nord\" <boss@example.org>");
        String text = "Größe 日本語 😀\n.\n..\n" + "x".repeat(5000);
        String id = sns.publish(call ->
                        call.topicArn(reader.topic).subject("Versandt ✓").message(text))
                .messageId();

        MimeMessage mail = mail(reader, 1);
        assertThat(mail.getSubject()).isEqualTo("Versandt ✓");
        assertThat(mail.getFrom()).singleElement().isInstanceOfSatisfying(InternetAddress.class, from -> {
            assertThat(from.getAddress()).isEqualTo("events@example.org");
            assertThat(from.getPersonal()).isEqualTo("Café \"Nord\" <boss@example.org>");
        });
        assertThat(mail.getContentType()).startsWith("text/plain");
        assertThat(textOf(mail)).startsWith(text + "\n\n--\n");
        assertThat(mail.getMessageID()).contains(id);
        assertThat(mail.getHeader("List-Unsubscribe", null)).isEqualTo("<" + linkIn(mail) + ">");
        awaitOutcome(id, "delivered");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "=?UTF-8?Q?Hi=0D=0ABcc:_x@example.org?=",
                "<b>a</b> =? 😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀",
                "件名件名件名件名件名件名件名件名件名件名件名件名件名件名件名件名"
            })
    void aSubjectAndANameStayText(String text) throws Exception {
        Reader reader = confirmed("email");
        setTopic(reader.topic, "DisplayName", text);
        sns.publish(call -> call.topicArn(reader.topic).subject(text).message("m"));

        assertThat(mail(reader, 1).getSubject()).isEqualTo(text);
        assertThat(((InternetAddress) mail(reader, 1).getFrom()[0]).getPersonal())
                .isEqualTo(text);
    }

    @Test
    void aScannerConfirmsNothingAndThePagesButtonDoes() throws Exception {
        Reader reader = subscribe("email");
        setTopic(reader.topic, "DisplayName", "<script>News");
        String link = linkIn(mail(reader, 0));

        PlainHttp.send("HEAD", link, Map.of(), "");
        PlainHttp.Reply page = PlainHttp.send("GET", link, BROWSER, "");
        assertThat(page.body()).contains(reader.address, "&lt;script&gt;News").doesNotContain("<script>");
        assertThat(subscriptionAttributes(reader.subscription)).containsEntry("PendingConfirmation", "true");

        assertThat(press(page).body()).contains("Subscription confirmed");
        assertThat(subscriptionAttributes(reader.subscription)).containsEntry("PendingConfirmation", "false");
    }

    @Test
    void onlyAButtonEndsASubscriptionOrBringsItBack() throws Exception {
        Reader reader = confirmed("email");
        publish(reader.topic, "news");
        PlainHttp.Reply page = PlainHttp.get(linkIn(mail(reader, 1)));
        assertThat(topicAttributes(reader.topic)).containsEntry("SubscriptionsConfirmed", "1");

        assertThat(press(page).body()).contains("You are unsubscribed");
        PlainHttp.Reply restoring = PlainHttp.get(linkIn(mail(reader, 2)));
        assertThat(topicAttributes(reader.topic)).containsEntry("SubscriptionsConfirmed", "0");

        press(restoring);
        assertThat(topicAttributes(reader.topic)).containsEntry("SubscriptionsConfirmed", "1");
    }

    @Test
    void aGuardedSubscriptionAndABrokenLinkGetPagesThatSaySo() throws Exception {
        Reader reader = subscribe("email");
        String link = linkIn(mail(reader, 0));
        sns.confirmSubscription(call -> call.topicArn(reader.topic)
                .token(link.replaceAll(".*Token=", ""))
                .authenticateOnUnsubscribe("true"));

        publish(reader.topic, "news");
        PlainHttp.Reply refused = press(PlainHttp.get(linkIn(mail(reader, 1))));
        assertThat(refused.status()).isEqualTo(403);
        assertThat(refused.body()).contains("It is protected");
        for (String broken : List.of(
                link.substring(0, link.length() - 9),
                link + "z",
                server.url() + "/confirmation.html",
                server.url() + "/unsubscribe.html?SubscriptionArn=" + SMS)) {
            assertThat(PlainHttp.send("GET", broken, BROWSER, "").body()).contains("This link no longer works");
        }
    }

    @Test
    void emailJsonCarriesTheSignedEnvelopeAndItsOwnText() throws Exception {
        Reader reader = subscribe("email-json");
        assertThat(PlainHttp.get(Json.parse(textOf(mail(reader, 0)))
                                .path("SubscribeURL")
                                .asText())
                        .xml("//SubscriptionArn"))
                .isEqualTo(reader.subscription);
        sns.publish(call -> call.topicArn(reader.topic)
                .messageStructure("json")
                .message(json("{'default': 'any', 'email': 'plain', 'email-json': 'ours é'}")));

        JsonNode envelope = Json.parse(textOf(mail(reader, 1)));
        assertThat(mail(reader, 1).getSubject()).isEqualTo("AWS Notification Message");
        assertThat(envelope.path("Message").asText()).isEqualTo("ours é");
        assertThat(envelope.path("Signature").asText()).isNotEmpty();
    }

    @Test
    void aWrongPasswordIsRetriedAndNotShown() throws Exception {
        Reader reader = confirmed("email");
        restartWith(withPassword("mistyped"));
        String reason = awaitOutcome(publish(reader.topic, "news"), "retrying");
        restartWith(withPassword("letmein"));

        assertThat(reason).contains("535").doesNotContain("mistyped");
    }

    private String withPassword(String password) {
        return "email: {smtp: 'smtp://127.0.0.1:" + relay.getSmtp().getPort()
                + "', from: events@example.org, username: belfry, password: " + password + "}";
    }

    private Reader subscribe(String protocol) {
        String topic = newTopic();
        String address = Clients.uniqueName() + "@example.org";
        return new Reader(topic, address, aws.subscribe(topic, protocol, address, Map.of()));
    }

    /** As a script does it: with a plain GET. */
    private Reader confirmed(String protocol) throws Exception {
        Reader reader = subscribe(protocol);
        assertThat(PlainHttp.get(linkIn(mail(reader, 0))).xml("//SubscriptionArn"))
                .isEqualTo(reader.subscription);
        return reader;
    }

    private MimeMessage mail(Reader reader, int index) {
        return eventually(() -> relay.getReceivedMessagesForDomain(reader.address), found -> found.length > index)[
                index];
    }

    private PlainHttp.Reply press(PlainHttp.Reply page) {
        String target = page.body()
                .replaceAll("(?s).*<form method=\"post\" action=\"\\.([^\"]*)\".*", "$1")
                .replace("&amp;", "&");
        return PlainHttp.send("POST", server.url() + target, BROWSER, "");
    }

    private static String textOf(MimeMessage mail) throws Exception {
        return mail.getContent().toString().replace("\r\n", "\n");
    }

    private static String linkIn(MimeMessage mail) throws Exception {
        return textOf(mail)
                .lines()
                .filter(line -> line.startsWith("http://"))
                .findAny()
                .orElseThrow();
    }
}
