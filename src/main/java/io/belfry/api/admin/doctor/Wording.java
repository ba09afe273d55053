package io.belfry.api.admin.doctor;

import io.belfry.common.model.Arn;
import java.util.List;

/** What a finding says. It is made only for those that are shown. */
record Wording(String resource, String detail, String fix, List<String> commands) {
    static final String SERVER = "server";

    static Wording of(Arn resource, String detail, String fix, String... commands) {
        return new Wording(resource.toString(), detail, fix, List.of(commands));
    }
}
