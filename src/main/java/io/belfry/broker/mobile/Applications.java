package io.belfry.broker.mobile;

import static io.belfry.broker.topic.SnsErrors.invalid;

import io.belfry.broker.state.ShardContext;
import io.belfry.model.ErrorCode;
import io.belfry.storage.Kind;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A shard's platform applications. */
public final class Applications {

    private final ShardContext context;
    private final SealedRecords records;
    private final DirectTopics direct;

    Applications(ShardContext context, SealedRecords records, DirectTopics direct) {
        this.direct = direct;
        this.context = context;
        this.records = records;
    }

    public void create(ApplicationArn arn, Map<String, String> attributes) {
        ApplicationSettings settings = changed(arn, ApplicationSettings.DEFAULTS, attributes);
        Application existing = find(arn);
        if (existing == null) {
            save(new Application(arn, RecordScope.create(context), settings));
        } else if (!existing.settings().with(attributes).equals(existing.settings())) {
            throw invalid("Name Reason: An application with the same name but different properties already exists");
        }
    }

    public void configure(ApplicationArn arn, Map<String, String> attributes) {
        Application current = require(arn);
        save(new Application(arn, current.scope(), changed(arn, current.settings(), attributes)));
    }

    /** Also deletes its endpoints and, as with a topic, its waiting and kept direct publishes. */
    public void delete(ApplicationArn arn) {
        Application application = find(arn);
        if (application != null) {
            records.delete(Kind.MOBILE.prefix(), arn.toString());
            direct.delete(arn.arn());
            context.reaper().discard(application.scope().prefix(Kind.DEVICE));
            context.reaper().discard(application.scope().prefix(Kind.DEVICE_TOKEN));
        }
    }

    /** @param from what follows the prefix in the first ARN that is wanted */
    public List<Application> list(String arnPrefix, String from, int limit) {
        return records.list(Kind.MOBILE.key(arnPrefix), from, limit, Application::decode);
    }

    public Application require(ApplicationArn arn) {
        Application application = find(arn);
        if (application == null) {
            throw ErrorCode.NOT_FOUND.with("PlatformApplication does not exist");
        }
        return application;
    }

    public @Nullable Application find(ApplicationArn arn) {
        return records.get(Kind.MOBILE.prefix(), arn.toString(), Application::decode);
    }

    private void save(Application application) {
        records.put(Kind.MOBILE.prefix(), application.arn().toString(), application.encode());
        direct.log(application.arn().arn(), application.settings().feedback());
    }

    private static ApplicationSettings changed(
            ApplicationArn arn, ApplicationSettings current, Map<String, String> attributes) {
        ApplicationSettings settings = current.with(attributes);
        settings.credentials().requireCompleteFor(arn.platform());
        settings.requireEventTopicsBeside(arn.arn());
        return settings;
    }
}
