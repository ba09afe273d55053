package io.belfry.cli.client;

import static java.util.Objects.requireNonNullElse;

import io.belfry.api.sigv4.AccessKey;
import io.belfry.common.net.HttpTarget;
import io.belfry.model.Caller;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.SetupException;
import io.belfry.storage.PrivateFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.profiles.Profile;
import software.amazon.awssdk.profiles.ProfileFile;

/** Which server a command talks to, and as whom. It is found as the AWS CLI finds it, but never defaults to AWS. */
public record ClientProfile(
        HttpTarget endpoint,
        AccessKey key,
        String region,
        @Nullable String caBundle,
        @Nullable String sessionToken) {
    private static final String LOCAL_SERVER = "http://127.0.0.1:4566";
    /**
     * Used when no access key is configured. A server under {@code --dev} accepts it, and any other rejects it as
     * unknown.
     */
    private static final String PLACEHOLDER_ACCESS_KEY = "belfry";

    public ClientProfile(HttpTarget endpoint, AccessKey key, String region, @Nullable String caBundle) {
        this(endpoint, key, region, caBundle, null);
    }

    /**
     * @param endpointOption wins over the environment, as does {@code profileOption}
     * @throws SetupException for an unknown profile or a malformed URL
     */
    public static ClientProfile find(
            @Nullable String endpointOption,
            @Nullable String profileOption,
            Function<String, @Nullable String> environment) {
        String named = first(profileOption, environment.apply("AWS_PROFILE"));
        Optional<Profile> profile = profiles(environment).profile(requireNonNullElse(named, "default"));
        if (named != null && profile.isEmpty()) {
            throw new SetupException(
                    "The AWS profile '" + named + "' is in neither the config file nor the credentials file.");
        }
        Function<String, @Nullable String> property =
                name -> profile.flatMap(found -> found.property(name)).orElse(null);
        boolean keyFromEnvironment = profileOption == null && environment.apply("AWS_ACCESS_KEY_ID") != null;
        Function<String, @Nullable String> keyPart =
                keyFromEnvironment ? name -> environment.apply(name.toUpperCase(Locale.ROOT)) : property;
        String url = first(
                endpointOption,
                environment.apply("AWS_ENDPOINT_URL_SNS"),
                environment.apply("AWS_ENDPOINT_URL_SQS"),
                environment.apply("AWS_ENDPOINT_URL"),
                property.apply("endpoint_url"));
        String region = first(
                environment.apply("AWS_REGION"), environment.apply("AWS_DEFAULT_REGION"), property.apply("region"));
        try {
            return new ClientProfile(
                    HttpTarget.parse(requireNonNullElse(url, LOCAL_SERVER)),
                    new AccessKey(
                            requireNonNullElse(keyPart.apply("aws_access_key_id"), PLACEHOLDER_ACCESS_KEY),
                            requireNonNullElse(keyPart.apply("aws_secret_access_key"), PLACEHOLDER_ACCESS_KEY),
                            Caller.DEFAULT_ACCOUNT),
                    requireNonNullElse(region, Caller.DEFAULT_REGION),
                    first(environment.apply("AWS_CA_BUNDLE"), property.apply("ca_bundle")),
                    first(keyPart.apply("aws_session_token")));
        } catch (InvalidDocumentException e) {
            throw new SetupException("The endpoint is not usable: " + e.getMessage() + ".", e);
        }
    }

    boolean hasAccessKey() {
        return !key.id().equals(PLACEHOLDER_ACCESS_KEY);
    }

    public ClientProfile inRegion(String other) {
        return new ClientProfile(endpoint, key, other, caBundle, sessionToken);
    }

    public ClientProfile trusting(String bundle) {
        return new ClientProfile(endpoint, key, region, bundle, sessionToken);
    }

    @Override
    public String toString() {
        return key + " at " + endpoint;
    }

    private static ProfileFile profiles(Function<String, @Nullable String> environment) {
        Path home = Path.of(requireNonNullElse(environment.apply("HOME"), System.getProperty("user.home")), ".aws");
        ProfileFile.Aggregator files = ProfileFile.aggregator();
        add(
                files,
                ProfileFile.Type.CREDENTIALS,
                environment.apply("AWS_SHARED_CREDENTIALS_FILE"),
                home.resolve("credentials"));
        add(files, ProfileFile.Type.CONFIGURATION, environment.apply("AWS_CONFIG_FILE"), home.resolve("config"));
        return files.build();
    }

    private static void add(ProfileFile.Aggregator files, ProfileFile.Type type, @Nullable String given, Path usual) {
        Path file = given == null ? usual : Path.of(given);
        try {
            if (Files.isRegularFile(file)) {
                files.addFile(ProfileFile.builder()
                        .type(type)
                        .content(PrivateFiles.read(file))
                        .build());
            }
        } catch (IllegalArgumentException e) {
            throw new SetupException("Cannot read " + file + ": " + e.getMessage(), e);
        }
    }

    private static @Nullable String first(@Nullable String... candidates) {
        return Arrays.stream(candidates)
                .filter(text -> text != null && !text.isEmpty())
                .findFirst()
                .orElse(null);
    }
}
