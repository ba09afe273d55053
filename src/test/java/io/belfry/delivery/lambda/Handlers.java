package io.belfry.delivery.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.events.SNSEvent;
import com.amazonaws.services.lambda.runtime.events.SQSBatchResponse;
import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import io.belfry.model.Json;
import io.belfry.testing.Jvm;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Ordinary Lambda handlers, run by AWS's runtime interface client. They do as a message says, and note it in a file. */
public final class Handlers {
    /** The YAML list that starts a runtime with one of them. */
    public static String command(String method) {
        return command(method, Jvm.CLASS_PATH);
    }

    static String command(String method, String classPath) {
        List<String> words = List.of(
                Jvm.JAVA,
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "-cp",
                classPathIn(classPath),
                "com.amazonaws.services.lambda.runtime.api.client.AWSLambda",
                Handlers.class.getName() + "::" + method);
        return new String(Json.unbind(words), UTF_8);
    }

    /** The part of the tests' class path that a runtime needs. */
    static String classPathIn(String classPath) {
        return Stream.of(classPath.split(File.pathSeparator))
                .filter(entry -> !entry.endsWith(".jar") || entry.matches(".*(aws-lambda|joda|utils-lite).*"))
                .collect(Collectors.joining(File.pathSeparator));
    }

    public static List<String> notes(Path folder) throws IOException {
        return Files.exists(folder.resolve("notes")) ? Files.readAllLines(folder.resolve("notes")) : List.of();
    }

    public void topic(SNSEvent event, Context context) throws IOException, InterruptedException {
        SNSEvent.SNS sns = event.getRecords().get(0).getSNS();
        note(sns.getMessage() + " " + sns.getMessageId() + " " + context.getInvokedFunctionArn());
        switch (sns.getMessage()) {
            case "throw" -> throw new IllegalStateException("no stock");
            case "crash" -> Runtime.getRuntime().halt(7);
            case "hang" -> new CountDownLatch(1).await();
            default -> {}
        }
    }

    public SQSBatchResponse queue(SQSEvent event) throws IOException {
        List<SQSBatchResponse.BatchItemFailure> failures = new ArrayList<>();
        for (SQSEvent.SQSMessage message : event.getRecords()) {
            note(message.getBody() + " " + message.getAttributes().get("ApproximateReceiveCount"));
            if (message.getBody().equals("bad")) {
                failures.add(new SQSBatchResponse.BatchItemFailure(message.getMessageId()));
            }
        }
        return new SQSBatchResponse(failures);
    }

    private static void note(String line) throws IOException {
        Files.writeString(Path.of("notes"), line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }
}
