package io.belfry.broker.mobile;

import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.util.Map;

/** A platform application.  */
public final class Application {
    private final ApplicationArn arn;
    private final RecordScope generation;
    private final ApplicationSettings settings;

    Application(ApplicationArn arn, RecordScope generation, ApplicationSettings settings) {
        this.arn = arn;
        this.generation = generation;
        this.settings = settings;
    }

    static Application decode(RecordReader in) {
        RecordScope generation = RecordScope.decode(in);
        return new Application(ApplicationArn.parse(in.arn()), generation, ApplicationSettings.decode(in));
    }

    RecordWriter encode() {
        return settings.encodeTo(generation.encode().arn(arn.arn()));
    }

    public ApplicationArn arn() {
        return arn;
    }

    public Map<String, String> attributes() {
        return settings.attributes(arn.platform());
    }

    RecordScope generation() {
        return generation;
    }

    ApplicationSettings settings() {
        return settings;
    }
}
