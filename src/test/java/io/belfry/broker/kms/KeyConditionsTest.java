package io.belfry.broker.kms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.belfry.api.admin.Doctor;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.services.sqs.model.SqsException;

class KeyConditionsTest extends KmsServerFixture {
    @Override
    String config() {
        return "functions: {labels: {command: ['true'], queue: jobs, trusted: true}}\nqueues: {jobs: {}}";
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            true  | 'ForAnyValue:StringEquals': {'kms:ResourceAliases': 'alias/second'}
            false | 'ForAnyValue:StringEquals': {'kms:ResourceAliases': 'alias/third'}
            true  | 'ForAnyValue:StringEquals': {'kms:EncryptionContextKeys': 'aws:sqs:arn'}
            true  | 'StringEquals': {'kms:KeySpec': 'SYMMETRIC_DEFAULT', 'kms:KeyOrigin': 'AWS_KMS'}
            false | 'StringLike': {'kms:EncryptionContext:aws:cloudtrail:arn': '*'}
            false | 'Bool': {'kms:GrantIsForAWSResource': true}
            """)
    void aKeysOwnConditionsAreEvaluated(boolean holds, String condition) {
        String key = newKey(denyIf("kms:GenerateDataKey", condition));
        List.of("alias/first", "alias/second")
                .forEach(name -> kms.createAlias(call -> call.aliasName(name).targetKeyId(key)));
        String queue = queue("billing", key);

        assertThat(catchThrowable(() -> send(queue, "x")) instanceof SqsException)
                .isEqualTo(holds);
    }

    @Test
    void theTagsOfARequestAreKnown() {
        String key = newKey(denyIf("kms:*agResource", "'ForAnyValue:StringEquals': {'aws:TagKeys': 'owner'}"));
        kms.tagResource(call -> call.keyId(key).tags(tag -> tag.tagKey("team").tagValue("a")));
        kms.untagResource(call -> call.keyId(key).tagKeys("team"));

        assertThatThrownBy(() -> kms.tagResource(
                        call -> call.keyId(key).tags(tag -> tag.tagKey("owner").tagValue("a"))))
                .hasMessageContaining("denied");
        assertThatThrownBy(() -> kms.untagResource(call -> call.keyId(key).tagKeys("owner")))
                .hasMessageContaining("denied");
    }

    @Test
    void theDoctorFindsAKeyThatDoesNotLetAFunctionBeFed() {
        String key = newKey(deny("kms:Decrypt"));
        queue("unfed", key);
        assertThat(findings()).doesNotContain("KEY_REFUSES");

        set("jobs", "KmsMasterKeyId", key);
        assertThat(findings()).contains("KEY_REFUSES", "for its function", "kms:Decrypt");
        setPolicy(key);
        assertThat(findings()).doesNotContain("KEY_REFUSES");
    }

    private String findings() {
        return admin(Doctor.OPERATION, new Doctor.Request(null, null)).toString();
    }

    private static String denyIf(String action, String condition) {
        return allow("'*'", "'" + action + "'", "{" + condition + "}").replace("Allow", "Deny");
    }
}
