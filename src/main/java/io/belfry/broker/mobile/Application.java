package io.belfry.broker.mobile;

import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.util.Map;

/** An SNS platform application. */
public final class Application {
    private final ApplicationArn arn;
    private final RecordScope scope;
    private final ApplicationSettings settings;

    Application(ApplicationArn arn, RecordScope scope, ApplicationSettings settings) {
        this.arn = arn;
        this.scope = scope;
        this.settings = settings;
    }

    static Application decode(RecordReader in) {
        RecordScope scope = RecordScope.decode(in);
        return new Application(ApplicationArn.parse(in.arn()), scope, ApplicationSettings.decode(in));
    }

    RecordWriter encode() {
        return settings.encodeTo(scope.encode().arn(arn.arn()));
    }

    public ApplicationArn arn() {
        return arn;
    }

    public Map<String, String> attributes() {
        return settings.attributes(arn.platform());
    }

    RecordScope scope() {
        return scope;
    }

    ApplicationSettings settings() {
        return settings;
    }
}
