package io.belfry.api.sns;

import io.belfry.api.Api;
import io.belfry.common.wire.Service;

/** Amazon SNS. */
public final class SnsApi {
    public static final Api API = Api.of(
            Service.SNS,
            new AddPermission(),
            new CheckIfPhoneNumberIsOptedOut(),
            new ConfirmSubscription(),
            new CreatePlatformApplication(),
            new CreatePlatformEndpoint(),
            new CreateSMSSandboxPhoneNumber(),
            new CreateTopic(),
            new DeleteEndpoint(),
            new DeletePlatformApplication(),
            new DeleteSMSSandboxPhoneNumber(),
            new DeleteTopic(),
            new GetDataProtectionPolicy(),
            new GetEndpointAttributes(),
            new GetPlatformApplicationAttributes(),
            new GetSMSAttributes(),
            new GetSMSSandboxAccountStatus(),
            new GetSubscriptionAttributes(),
            new GetTopicAttributes(),
            new ListEndpointsByPlatformApplication(),
            new ListOriginationNumbers(),
            new ListPhoneNumbersOptedOut(),
            new ListPlatformApplications(),
            new ListSMSSandboxPhoneNumbers(),
            new ListSubscriptions(),
            new ListSubscriptionsByTopic(),
            new ListTagsForResource(),
            new ListTopics(),
            new OptInPhoneNumber(),
            new Publish(),
            new PublishBatch(),
            new PutDataProtectionPolicy(),
            new RemovePermission(),
            new SetEndpointAttributes(),
            new SetPlatformApplicationAttributes(),
            new SetSMSAttributes(),
            new SetSubscriptionAttributes(),
            new SetTopicAttributes(),
            new Subscribe(),
            new TagResource(),
            new Unsubscribe(),
            new UntagResource(),
            new VerifySMSSandboxPhoneNumber());

    private SnsApi() {}
}
