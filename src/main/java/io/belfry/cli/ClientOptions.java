package io.belfry.cli;

import io.belfry.cli.client.ClientProfile;
import io.belfry.cli.client.Session;
import io.belfry.model.Arn;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options of every command that calls a server. */
final class ClientOptions {
    @Option(
            names = "--endpoint-url",
            paramLabel = "URL",
            description = "The server. Default: AWS_ENDPOINT_URL, the profile's, or http://127.0.0.1:4566.")
    @Nullable
    String endpoint;

    @Option(names = "--profile", paramLabel = "NAME", description = "The AWS profile to take the key from.")
    @Nullable
    String profile;

    @Option(
            names = "--region",
            paramLabel = "NAME",
            description = "For what is not named by an ARN. Default: AWS_REGION, the profile's, or us-east-1.")
    @Nullable
    String region;

    @Option(
            names = "--ca-bundle",
            paramLabel = "FILE",
            description =
                    "The certificate authorities to trust, in PEM. Default: AWS_CA_BUNDLE, the profile's, or Java's.")
    @Nullable
    Path caBundle;

    @Option(names = "--json", description = "Print JSON in place of text.")
    boolean json;

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init")
    CommandSpec command;

    Session connect() {
        return new Session(profileAt(endpoint));
    }

    /** @param url overrides {@code --endpoint-url} */
    ClientProfile profileAt(@Nullable String url) {
        ClientProfile found = ClientProfile.find(url, profile, this::variable);
        found = region == null ? found : found.inRegion(region);
        return caBundle == null ? found : found.trusting(caBundle.toString());
    }

    @Nullable
    String variable(String name) {
        return ((Main) command.root().userObject()).environment.apply(name);
    }

    /** SNS and SQS calls must be signed for the region of their resource. */
    void useRegionOf(String arn) {
        Arn parsed = Arn.tryParse(arn);
        if (parsed != null) {
            region = parsed.region();
        }
    }

    /** Runs the work against the server, and waits for it. */
    <T> T withServer(BiFunction<Vertx, ClientProfile, Future<T>> work) {
        try (Session server = connect()) {
            return server.await(work);
        }
    }

    void print(Object result, Runnable forPeople) {
        if (json) {
            Terminal.json(result);
        } else {
            forPeople.run();
        }
    }
}
