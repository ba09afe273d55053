package io.belfry.model;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Reads a path that a user wrote. To a file system, {@code s3://bucket/x} is a folder named {@code s3:}. */
public final class LocalPaths {
    /** A URL, an ARN, or a place on another host as scp writes it. One letter before a colon is a Windows drive. */
    private static final Pattern ELSEWHERE = Pattern.compile("\\s*+(?:[A-Za-z][\\w+.-]++:/|arn:|[\\w.-]++@[\\w.-]++:)");

    private LocalPaths() {}

    /** @throws InvalidDocumentException which does not quote the text, as a URL may hold a password */
    public static Path parse(String written) {
        if (ELSEWHERE.matcher(written).lookingAt()) {
            throw new InvalidDocumentException("expected a path on this machine, but found a URL or a remote address;"
                    + " if a local name really starts so, put ./ before it");
        }
        if (written.equals("~") || written.startsWith("~/")) {
            throw new InvalidDocumentException("only a shell expands ~, so write the home folder's path in full");
        }
        if (written.isEmpty()) {
            throw new InvalidDocumentException("expected a path, but found empty text");
        }
        try {
            return Path.of(written);
        } catch (InvalidPathException e) {
            throw new InvalidDocumentException("expected a path");
        }
    }
}
