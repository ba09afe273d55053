package io.belfry.policy.access;

import static io.belfry.policy.access.PolicyFixtures.ACCOUNT;
import static io.belfry.policy.access.PolicyFixtures.QUEUE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.model.Arn;
import io.belfry.model.InvalidDocumentException;
import io.belfry.model.Tags;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefusalTest {
    private static final String OTHER = "444455556666";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            root      | -     | -     | -       | allowed
            root      | -     | Deny  | *       | RESOURCE Denied
            user      | -     | -     | -       | IDENTITY NotAllowed
            user      | Allow | -     | -       | allowed
            user      | -     | Allow | user    | allowed
            user      | -     | Allow | *       | allowed
            user      | -     | Allow | account | IDENTITY NotAllowed
            user      | Allow | Allow | account | allowed
            user      | Allow | Deny  | account | RESOURCE Denied
            user      | Deny  | Allow | user    | IDENTITY Denied
            far-root  | -     | -     | -       | RESOURCE NotAllowed
            far-root  | -     | Allow | account | allowed
            far-user  | Allow | -     | -       | RESOURCE NotAllowed
            far-user  | -     | Allow | user    | IDENTITY NotAllowed
            far-user  | -     | Allow | *       | IDENTITY NotAllowed
            far-user  | Allow | Allow | account | allowed
            far-user  | Allow | Allow | user    | allowed
            service   | -     | -     | -       | RESOURCE NotAllowed
            service   | -     | Allow | account | RESOURCE NotAllowed
            service   | -     | Allow | service | allowed
            service   | -     | Allow | *       | allowed
            anonymous | -     | -     | -       | RESOURCE NotAllowed
            anonymous | -     | Allow | service | RESOURCE NotAllowed
            anonymous | -     | Allow | *       | allowed
            """)
    void identityAndResourceCombineAsOnAws(
            String caller, String own, String effect, String principal, String expected) {
        String account = caller.startsWith("far") ? OTHER : ACCOUNT;
        Identity who = switch (caller) {
            case "root", "far-root" -> new Identity.Root(account);
            case "user", "far-user" ->
                user(account, own.equals("-") ? "" : "{'Effect':'" + own + "','Action':'sqs:*','Resource':'*'}");
            case "service" ->
                new Identity.ServicePrincipal("s3.amazonaws.com", Arn.parse("arn:aws:s3:::uploads"), account);
            default -> Identity.Anonymous.CALLER;
        };
        String named = switch (principal) {
            case "user" -> "{'AWS':'arn:aws:iam::" + account + ":user/alice'}";
            case "account" -> "{'AWS':'" + account + "'}";
            case "service" -> "{'Service':'*'}";
            default -> "'*'";
        };
        Policy policy = effect.equals("-")
                ? null
                : PolicyFixtures.policy("{'Effect':'" + effect + "','Principal':" + named + ",'Action':'*'}");

        Refusal refusal = Refusal.of(who, request(who), policy);

        assertThat(
                        refusal == null
                                ? "allowed"
                                : refusal.side() + " "
                                        + refusal.decision().getClass().getSimpleName())
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            true  | 'StringEquals':{'aws:ResourceTag/TEAM':'red'}
            false | 'StringEquals':{'aws:ResourceTag/team':'Red'}
            true  | 'StringEquals':{'aws:ResourceTag/team':'${aws:PrincipalTag/team}'}
            true  | 'Null':{'aws:ResourceTag/stage':'true'}
            true  | 'StringEquals':{'aws:RequestTag/stage':'live'}
            false | 'StringNotEquals':{'aws:RequestTag/stage':'test'}
            true  | 'ForAllValues:StringEquals':{'aws:TagKeys':['stage','Stage','cost']}
            false | 'ForAllValues:StringEquals':{'aws:TagKeys':'stage'}
            true  | 'ForAnyValue:StringEquals':{'aws:TagKeys':'stage'}
            false | 'ForAnyValue:StringEquals':{'aws:TagKeys':'cost'}
            true  | 'ForAnyValue:StringNotEquals':{'aws:TagKeys':'stage'}
            true  | 'StringLike':{'aws:userid':'AIDA*'}
            true  | 'StringEquals':{'aws:username':'alice'}
            """)
    void tagsAreConditionKeys(boolean holds, String condition) {
        Identity who = user(ACCOUNT, "{'Effect':'Allow','Action':'*','Resource':'*','Condition':{" + condition + "}}");
        AccessRequest request = request(who)
                .withResourceTags(Tags.of(Map.of("team", "red")))
                .addingTags(Map.of("stage", "live", "Stage", "test"));

        assertThat(who.decide(request).allowed()).isEqualTo(holds);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {'Effect':'Allow','Principal':'*','Action':'*','Resource':'*'} | has no Principal
            {'Effect':'Allow','Action':'*'}                                | needs Resource
            """)
    void anIdentityPolicyHasItsOwnShape(String statement, String cause) {
        assertThatThrownBy(() -> user(ACCOUNT, statement))
                .isInstanceOf(InvalidDocumentException.class)
                .hasMessageContaining(cause);
    }

    private static Identity user(String account, String statement) {
        String json = PolicyFixtures.json("{'Version':'2012-10-17','Statement':[" + statement + "]}");
        return Identity.User.of(
                account, "alice", UserPolicies.parse(Map.of("own", json)), Tags.of(Map.of("team", "red")));
    }

    private static AccessRequest request(Identity who) {
        return AccessRequest.from(
                who,
                who.in("us-east-1"),
                "sqs:TagQueue",
                QUEUE,
                new CallerConnection("192.0.2.7", true),
                PolicyFixtures.NOW);
    }
}
