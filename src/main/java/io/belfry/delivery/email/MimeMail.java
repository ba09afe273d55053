package io.belfry.delivery.email;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.config.EmailConfig;
import jakarta.mail.MessagingException;
import jakarta.mail.Session;
import jakarta.mail.internet.AddressException;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UnsupportedEncodingException;
import java.net.IDN;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A mail in the form that SMTP carries. */
final class MimeMail extends MimeMessage {
    /** Even at four bytes each, this many characters fit in a MIME encoded word, which is at most 75 long. */
    private static final int CHARACTERS_PER_WORD = 11;

    private static final int MAX_LINE_LENGTH = 998;

    private final String id;
    private boolean written;

    /** @throws AddressException if mail cannot be addressed to the recipient */
    MimeMail(Session session, EmailConfig config, Mail mail) throws MessagingException, UnsupportedEncodingException {
        super(session);
        id = "<" + mail.id() + "@" + config.domain() + ">";
        String name = mail.senderName() == null ? config.fromName() : mail.senderName();
        if (name != null && looksEncoded(name)) {
            setHeader("From", encode(name) + " <" + config.from() + ">");
        } else {
            setFrom(new InternetAddress(config.from(), name, "UTF-8"));
        }
        if (looksEncoded(mail.subject())) {
            setHeader("Subject", encode(mail.subject()));
        } else {
            setSubject(mail.subject(), "UTF-8");
        }
        setRecipient(RecipientType.TO, recipient(mail.to()));
        setSentDate(Date.from(Instant.ofEpochMilli(mail.dateMillis())));
        setHeader("Auto-Submitted", "auto-generated");
        if (mail.unsubscribePage() != null) {
            setHeader("List-Unsubscribe", "<" + mail.unsubscribePage() + ">");
            setHeader("List-Unsubscribe-Post", "List-Unsubscribe=One-Click");
        }
        setText(mail.body(), "UTF-8");
        // Setting this saves the library a pass over the text to choose an encoding.
        setHeader("Content-Transfer-Encoding", isPlain(mail.body()) ? "7bit" : "quoted-printable");
    }

    /** Whether the mail's text was written to a relay, which may therefore have accepted it. */
    boolean wasWritten() {
        return written;
    }

    @Override
    public void writeTo(OutputStream out, String @Nullable [] ignoredHeaders) throws IOException, MessagingException {
        written = true;
        super.writeTo(out, ignoredHeaders);
    }

    @Override
    protected void updateMessageID() throws MessagingException {
        setHeader("Message-ID", id);
    }

    private static InternetAddress recipient(String written) throws AddressException {
        int domain = written.lastIndexOf('@') + 1;
        InternetAddress address = new InternetAddress();
        try {
            address.setAddress(written.substring(0, domain) + IDN.toASCII(written.substring(domain)));
        } catch (IllegalArgumentException e) {
            throw new AddressException("its domain is not a valid name");
        }
        if (address.getAddress().chars().anyMatch(c -> c > '~')) {
            throw new AddressException("the part before the @ is not ASCII");
        }
        address.validate();
        return address;
    }

    private static boolean isPlain(String body) {
        return body.chars().allMatch(c -> c == '\n' || (c >= ' ' && c <= '~'))
                && body.lines().allMatch(line -> line.length() < MAX_LINE_LENGTH);
    }

    /**
     * The library leaves ASCII unencoded, and a mail program would decode such text into anything, even line breaks.
     */
    private static boolean looksEncoded(String text) {
        return text.contains("=?");
    }

    private static String encode(String text) {
        int[] characters = text.codePoints().toArray();
        StringJoiner words = new StringJoiner("\r\n ");
        for (int at = 0; at < characters.length; at += CHARACTERS_PER_WORD) {
            String word = new String(characters, at, Math.min(CHARACTERS_PER_WORD, characters.length - at));
            words.add("=?UTF-8?B?" + Base64.getEncoder().encodeToString(word.getBytes(UTF_8)) + "?=");
        }
        return words.toString();
    }
}
