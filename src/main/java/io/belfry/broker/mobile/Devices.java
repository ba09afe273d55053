package io.belfry.broker.mobile;

import static io.belfry.broker.topic.SnsErrors.invalid;

import io.belfry.broker.state.ShardContext;
import io.belfry.common.model.ApiException;
import io.belfry.common.model.ErrorCode;
import io.belfry.common.model.Ids;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A shard's platform endpoints. Within an application, a token belongs to at most one. */
public final class Devices {
    private final ShardContext context;
    private final SealedRecords records;
    private final Applications applications;
    private final PushEvents events;

    private record Found(Application application, Device device) {}

    Devices(ShardContext context, SealedRecords records, Applications applications, PushEvents events) {
        this.events = events;
        this.context = context;
        this.records = records;
        this.applications = applications;
    }

    /** @param attributes with the token among them */
    public DeviceArn register(ApplicationArn application, Map<String, String> attributes) {
        Application owner = applications.require(application);
        RecordScope generation = owner.generation();
        Device wanted = Device.blank(Ids.random(context.random())).with(attributes);
        UUID holder = holderOf(generation, wanted.token());
        if (holder == null) {
            save(generation, wanted);
            events.changed(owner, ApplicationSettings.Report.CREATED, wanted.id());
            return new DeviceArn(application, wanted.id());
        }
        DeviceArn existing = new DeviceArn(application, holder);
        if (!get(existing).attributes().equals(wanted.attributes())) {
            throw tokenTakenBy(existing);
        }
        return existing;
    }

    public Device get(DeviceArn arn) {
        return require(arn).device();
    }

    public void configure(DeviceArn arn, Map<String, String> attributes) {
        Found current = require(arn);
        RecordScope generation = current.application().generation();
        Device changed = current.device().with(attributes);
        UUID holder = holderOf(generation, changed.token());
        if (holder == null) {
            releaseToken(generation, current.device());
        } else if (!holder.equals(arn.id())) {
            throw tokenTakenBy(new DeviceArn(arn.application(), holder));
        }
        save(generation, changed);
        if (!changed.equals(current.device())) {
            events.changed(current.application(), ApplicationSettings.Report.UPDATED, arn.id());
        }
    }

    /** The platform has called this token dead. The device may have been given another since. */
    public void disable(DeviceArn arn, String deadToken) {
        Found found = find(arn);
        if (found != null && found.device().token().equals(deadToken)) {
            configure(arn, Map.of("Enabled", "false"));
        }
    }

    public void delete(DeviceArn arn) {
        Found found = find(arn);
        if (found != null) {
            RecordScope generation = found.application().generation();
            records.delete(generation.prefix(Kind.DEVICE), arn.id().toString());
            releaseToken(generation, found.device());
            events.changed(found.application(), ApplicationSettings.Report.DELETED, arn.id());
        }
    }

    /** In the order of their ids as text. */
    public List<Device> list(ApplicationArn application, String fromId, int limit) {
        RecordScope generation = applications.require(application).generation();
        return records.list(generation.prefix(Kind.DEVICE), fromId, limit, Device::decode);
    }

    public DeviceStatus reach(DeviceArn arn) {
        Found found = find(arn);
        if (found == null) {
            return new DeviceStatus.Closed(
                    ErrorCode.INVALID_PARAMETER,
                    "Invalid parameter: TargetArn Reason: No endpoint found for the target arn specified");
        }
        if (!found.application().settings().enabled()) {
            return new DeviceStatus.Closed(ErrorCode.PLATFORM_APPLICATION_DISABLED, "Platform application is disabled");
        }
        return found.device().enabled()
                ? new DeviceStatus.Open(
                        found.device().token(), found.application().settings().credentials())
                : new DeviceStatus.Closed(ErrorCode.ENDPOINT_DISABLED, "Endpoint is disabled");
    }

    private Found require(DeviceArn arn) {
        Found found = find(arn);
        if (found == null) {
            throw ErrorCode.NOT_FOUND.with("Endpoint does not exist");
        }
        return found;
    }

    private @Nullable Found find(DeviceArn arn) {
        Application application = applications.find(arn.application());
        if (application == null) {
            return null;
        }
        Device device = records.get(
                application.generation().prefix(Kind.DEVICE), arn.id().toString(), Device::decode);
        return device == null ? null : new Found(application, device);
    }

    private @Nullable UUID holderOf(RecordScope generation, String token) {
        return records.get(generation.prefix(Kind.DEVICE_TOKEN), generation.digest(token), RecordReader::uuid);
    }

    private void save(RecordScope generation, Device device) {
        records.put(generation.prefix(Kind.DEVICE), device.id().toString(), device.encode());
        records.put(
                generation.prefix(Kind.DEVICE_TOKEN),
                generation.digest(device.token()),
                new RecordWriter().uuid(device.id()));
    }

    private void releaseToken(RecordScope generation, Device device) {
        records.delete(generation.prefix(Kind.DEVICE_TOKEN), generation.digest(device.token()));
    }

    private static ApiException tokenTakenBy(DeviceArn holder) {
        // Clients read the ARN out of this sentence.
        return invalid(
                "Token Reason: Endpoint " + holder + " already exists with the same Token, but different attributes.");
    }
}
