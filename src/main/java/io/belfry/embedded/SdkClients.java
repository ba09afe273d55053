package io.belfry.embedded;

import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;

/**
 * Builds clients of whichever AWS SDK 2 the user has. This class is loaded only when a client is asked for, so the SDK
 * is optional.
 */
final class SdkClients {
    private SdkClients() {}

    static <C> C build(Class<C> type, Belfry server) {
        AwsClientBuilder<?, ?> builder = builderOf(type);
        builder.endpointOverride(server.endpoint());
        builder.region(Region.of(server.region()));
        builder.credentialsProvider(StaticCredentialsProvider.create(
                AwsBasicCredentials.create(server.accessKeyId(), server.secretAccessKey())));
        // The machine's own AWS settings must not decide how a test goes.
        builder.fipsEnabled(false);
        builder.dualstackEnabled(false);
        builder.overrideConfiguration(
                settings -> settings.defaultProfileFile(ProfileFile.aggregator().build()));
        return type.cast(builder.build());
    }

    static void close(AutoCloseable client) {
        ((software.amazon.awssdk.utils.SdkAutoCloseable) client).close();
    }

    private static AwsClientBuilder<?, ?> builderOf(Class<?> type) {
        try {
            return (AwsClientBuilder<?, ?>) type.getMethod("builder").invoke(null);
        } catch (ReflectiveOperationException | ClassCastException e) {
            throw new IllegalArgumentException(type.getName() + " is not a client of the AWS SDK 2.", e);
        }
    }
}
