package io.belfry.api.sts;

import io.belfry.api.Api;
import io.belfry.common.wire.Service;

/** AWS STS, for the tools that ask who they are before they begin. */
public final class StsApi {
    public static final Api API = Api.of(Service.STS, new GetCallerIdentity());

    private StsApi() {}
}
