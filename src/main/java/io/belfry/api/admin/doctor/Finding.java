package io.belfry.api.admin.doctor;

import java.util.List;

/**
 * One thing that is wrong, with its fix. The texts quote users' settings and endpoints' answers, so a page must escape them.
 *
 * @param resource an ARN, or "server"
 * @param commands for a POSIX shell, in order; words in capitals are for the reader to fill in
 */
public record Finding(
        Problem problem, Severity severity, String resource, String detail, String fix, List<String> commands) {}
