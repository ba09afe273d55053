package io.belfry.broker.mobile;

import io.belfry.model.Arn;
import io.belfry.model.Ids;
import io.belfry.model.InvalidDocumentException;
import java.util.List;
import java.util.UUID;

/** The name of a platform endpoint: {@code endpoint/PLATFORM/application/id}. */
public record DeviceArn(ApplicationArn application, UUID id) {
    private static final String TYPE = "endpoint/";

    /** Whether the ARN's resource type is that of a platform endpoint, even if the rest is malformed. */
    public static boolean isMeantBy(Arn arn) {
        return arn.resource().startsWith(TYPE);
    }

    public static DeviceArn parse(Arn arn) {
        List<String> path = ApplicationArn.path(arn, TYPE, 4);
        UUID id = Ids.tryParse(path.get(3));
        if (id == null) {
            throw new InvalidDocumentException(
                    "ARN specifies an invalid endpointId: UUID must be encoded in exactly 36 characters.");
        }
        return new DeviceArn(ApplicationArn.within(arn, path), id);
    }

    public Arn arn() {
        return application.arn(TYPE, "/" + id);
    }

    @Override
    public String toString() {
        return arn().toString();
    }
}
