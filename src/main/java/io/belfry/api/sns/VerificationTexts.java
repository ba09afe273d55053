package io.belfry.api.sns;

import static java.util.Objects.requireNonNullElse;

import io.belfry.model.ErrorCode;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The text that carries a sandbox number's one-time password, in the languages that SNS offers. */
final class VerificationTexts {
    private static final Map<String, String> OPENINGS = new TreeMap<>(Map.ofEntries(
            Map.entry("en-US", "Your verification code is "),
            Map.entry("en-GB", "Your verification code is "),
            Map.entry("es-419", "Tu código de verificación es "),
            Map.entry("es-ES", "Tu código de verificación es "),
            Map.entry("de-DE", "Ihr Bestätigungscode lautet "),
            Map.entry("fr-CA", "Votre code de vérification est "),
            Map.entry("fr-FR", "Votre code de vérification est "),
            Map.entry("it-IT", "Il tuo codice di verifica è "),
            Map.entry("ja-JP", "確認コード: "),
            Map.entry("pt-BR", "Seu código de verificação é "),
            Map.entry("kr-KR", "인증 코드: "),
            Map.entry("zh-CN", "您的验证码是 "),
            Map.entry("zh-TW", "您的驗證碼是 ")));

    private VerificationTexts() {}

    static String of(@Nullable String language, String password) {
        String opening = OPENINGS.get(requireNonNullElse(language, "en-US"));
        if (opening == null) {
            throw ErrorCode.VALIDATION_ERROR.with(
                    SmsCalls.violation("languageCode", "satisfy enum value set: " + OPENINGS.keySet()));
        }
        return opening + password;
    }
}
