package io.belfry.api.admin.doctor;

import io.belfry.model.Arn;
import java.util.List;

/** The text of a finding. It is built only for the findings that are shown. */
record FindingText(String resource, String detail, String fix, List<String> commands) {
    static final String SERVER = "server";

    static FindingText of(Arn resource, String detail, String fix, String... commands) {
        return new FindingText(resource.toString(), detail, fix, List.of(commands));
    }
}
