package io.belfry.api.sts;

import io.belfry.api.Api;
import io.belfry.common.wire.Service;

/** The STS API, for tools that check their own identity before they start. */
public final class StsApi {
    public static final Api API = Api.of(Service.STS, new GetCallerIdentity());

    private StsApi() {}
}
