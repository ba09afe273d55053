package io.belfry.api.sqs;

import static io.belfry.testing.Clients.uniqueName;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.model.Json;
import io.belfry.server.ServerOptions;
import io.belfry.testing.PlainHttp;
import io.belfry.testing.ServedTest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What clients other than the Java SDK see on the wire. */
class ProtocolsTest extends ServedTest {
    @Override
    protected ServerOptions.Mode mode() {
        return ServerOptions.Mode.DEV;
    }

    @Test
    void queueUrlsNameTheHostThatTheCallerUsedAndAllReachOneQueue() {
        String name = uniqueName();
        String first = through("broker:7100", "Action=CreateQueue&QueueName=" + name);
        assertThat(first).isEqualTo("http://broker:7100/000000000000/" + name);
        String second = through("sqs", "Action=ListQueues&QueueNamePrefix=" + name);
        assertThat(second)
                .isEqualTo("http://sqs/000000000000/" + name)
                .isEqualTo(through("sqs", "Action=GetQueueUrl&QueueName=" + name));

        for (String url : List.of(first, second, second + "/")) {
            PlainHttp.form(server.url(), "SendMessage", "QueueUrl", url, "MessageBody", url);
        }

        assertThat(takeBodies(server.url() + "/000000000000/" + name, 3)).containsExactly(first, second, second + "/");
    }

    @Test
    void aQueueIsManagedInTheQueryProtocol() {
        String queue = PlainHttp.form(
                        server.url(),
                        "CreateQueue",
                        "QueueName",
                        uniqueName(),
                        "Attribute.1.Name",
                        "DelaySeconds",
                        "Attribute.1.Value",
                        "5",
                        "Tag.1.Key",
                        "team",
                        "Tag.1.Value",
                        "a&b")
                .xml("//CreateQueueResult/QueueUrl");
        PlainHttp.form(queue, "SetQueueAttributes", "Attribute.1.Name", "VisibilityTimeout", "Attribute.1.Value", "9");
        PlainHttp.form(
                queue,
                "AddPermission",
                "Label",
                "partner",
                "AWSAccountId.1",
                "111111111111",
                "ActionName.1",
                "SendMessage");

        PlainHttp.Reply attributes = PlainHttp.form(queue, "GetQueueAttributes", "AttributeName.1", "All");

        assertThat(attributes.xml("//Attribute[Name='DelaySeconds']/Value")).isEqualTo("5");
        assertThat(attributes.xml("//Attribute[Name='VisibilityTimeout']/Value"))
                .isEqualTo("9");
        assertThat(attributes.xml("//Attribute[Name='Policy']/Value")).contains("111111111111", "SQS:SendMessage");
        assertThat(PlainHttp.form(queue, "ListQueueTags").xml("//Tag[Key='team']/Value"))
                .isEqualTo("a&b");
    }

    @Test
    void messagesTravelInTheQueryProtocol() {
        String queue = newQueue();
        String body = "<ü> + 50% &amp;\r\n";
        String entry = "SendMessageBatchRequestEntry.1.";
        PlainHttp.Reply sent = PlainHttp.form(
                queue,
                "SendMessageBatch",
                entry + "Id",
                "one",
                entry + "MessageBody",
                body,
                entry + "MessageAttribute.1.Name",
                "town",
                entry + "MessageAttribute.1.Value.DataType",
                "String",
                entry + "MessageAttribute.1.Value.StringValue",
                "Łódź");

        PlainHttp.Reply received = PlainHttp.get(queue + "?Action=ReceiveMessage&MessageAttributeName.1=All");
        PlainHttp.Reply deleted = PlainHttp.form(
                queue,
                "DeleteMessageBatch",
                "DeleteMessageBatchRequestEntry.1.Id",
                "done",
                "DeleteMessageBatchRequestEntry.1.ReceiptHandle",
                received.xml("//ReceiptHandle"));

        assertThat(received.xml("//Message/Body")).isEqualTo(body);
        assertThat(received.xml("//MessageAttribute[Name='town']/Value/StringValue"))
                .isEqualTo("Łódź");
        assertThat(received.xml("//MD5OfMessageAttributes"))
                .isEqualTo(sent.xml("//MD5OfMessageAttributes"))
                .isEqualTo("1dc89d41fd0d46b001a59fc46ef3a41f");
        assertThat(deleted.xml("//DeleteMessageBatchResultEntry/Id")).isEqualTo("done");
    }

    @Test
    void anEmptyReceiveHasNoListInEitherProtocol() {
        String queue = newQueue();
        assertThat(PlainHttp.json(queue, "ReceiveMessage", json("{'QueueUrl':'" + queue + "'}"))
                        .body())
                .isEqualTo("{}");
        assertThat(PlainHttp.form(queue, "ReceiveMessage").xml("count(//ReceiveMessageResult[not(*)])"))
                .isEqualTo("1");
    }

    @Test
    void anErrorCarriesWhatOldAndNewSdksLookFor() {
        String code = "AWS.SimpleQueueService.NonExistentQueue";
        PlainHttp.Reply asJson = PlainHttp.json(server.url(), "GetQueueUrl", json("{'QueueName':'absent'}"));
        PlainHttp.Reply asXml = PlainHttp.form(server.url(), "GetQueueUrl", "QueueName", "absent");

        assertThat(List.of(asJson.status(), asXml.status())).containsOnly(400);
        assertThat(asJson.head()).contains("x-amzn-query-error: " + code + ";Sender");
        assertThat(Json.parse(asJson.body()).path("__type").asText()).isEqualTo("com.amazonaws.sqs#QueueDoesNotExist");
        assertThat(Json.parse(asJson.body()).path("message").asText()).contains("does not exist");
        assertThat(asXml.xml("/ErrorResponse/Error/Code")).isEqualTo(code);
    }

    @Test
    void halfOfASurrogatePairIsRefusedRatherThanAltered() {
        String queue = newQueue();
        PlainHttp.Reply reply = PlainHttp.json(queue, "SendMessage", json("{'MessageBody':'\\ud83d'}"));

        assertThat(reply.head()).contains("InvalidMessageContents");
        assertThat(receive(queue)).isEmpty();
    }

    private String through(String host, String query) {
        return PlainHttp.send("GET", server.url() + "/?" + query, Map.of("Host", host), "")
                .xml("//QueueUrl");
    }
}
