package io.belfry.policy.access;

import static io.belfry.policy.access.PolicyFixtures.ACCOUNT;
import static io.belfry.policy.access.PolicyFixtures.ALICE;
import static io.belfry.policy.access.PolicyFixtures.ALLOW_ALL;
import static io.belfry.policy.access.PolicyFixtures.DELIVERY;
import static io.belfry.policy.access.PolicyFixtures.QUEUE;
import static io.belfry.policy.access.PolicyFixtures.ROOT;
import static io.belfry.policy.access.PolicyFixtures.STRANGER;
import static io.belfry.policy.access.PolicyFixtures.TOPIC;
import static io.belfry.policy.access.PolicyFixtures.call;
import static io.belfry.policy.access.PolicyFixtures.json;
import static io.belfry.policy.access.PolicyFixtures.policy;
import static io.belfry.policy.access.PolicyFixtures.statement;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.model.InvalidDocumentException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PolicyTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'Version':'2012-10-17','Statement':[{'Sid':'','Effect':'Allow','Principal':{'Service':'sns.amazonaws.com'},'Action':'sqs:SendMessage','Resource':'QUEUE','Condition':{'ArnEquals':{'aws:SourceArn':'TOPIC'}}}]}",
                "{'Statement':[{'Sid':'topic-subscription-TOPIC','Effect':'Allow','Principal':{'AWS':['*']},'Action':['SQS:SendMessage'],'Resource':['QUEUE'],'Condition':{'ArnLike':{'aws:SourceArn':['TOPIC']}}}]}",
                "{'Statement':{'Action':['sqs:*','SNS:Receive'],'Effect':'Allow','Principal':'*','Condition':{}},'Id':'x','Version':'2008-10-17'}"
            })
    void whatToolsWriteAdmitsTheTopicAndReadsBackUnchanged(String text) {
        Policy policy = Policy.parse(json(text));
        assertThat(policy.evaluate(DELIVERY).allowed()).isTrue();
        assertThat(policy.json()).isEqualTo(json(text));
    }

    @Test
    void textIsCompactedAndDecidesEquality() {
        String compact =
                json("{'Statement':" + statement("Allow", "'NumericLessThan':{'aws:EpochTime':[1.50,1e3]}") + "}");
        Policy spaced = Policy.parse(compact.replace(",", " ,\n "));
        assertThat(spaced.json()).isEqualTo(compact);
        assertThat(spaced)
                .isEqualTo(Policy.parse(compact))
                .hasSameHashCodeAs(Policy.parse(compact))
                .isNotEqualTo(policy());
    }

    @Test
    void denyWinsWhereverItStands() {
        String deny = "{'Sid':'no','Effect':'Deny','Principal':'*','Action':'sqs:Send*'}";
        assertThat(policy(ALLOW_ALL, deny).evaluate(DELIVERY)).isEqualTo(new Decision.Denied("no"));
        assertThat(policy(deny, ALLOW_ALL).evaluate(DELIVERY).describe())
                .isEqualTo("explicitly denied by statement no");
        assertThat(policy(deny, ALLOW_ALL)
                        .evaluate(call(ROOT, "sqs:PurgeQueue"))
                        .describe())
                .isEqualTo("allowed by statement #2");
        assertThat(policy(deny).hasDeny()).isTrue();
        assertThat(policy(ALLOW_ALL).hasDeny()).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            Allow | 'Principal':{'AWS':'*'}                                             | sns root alice stranger
            Allow | 'Principal':{'AWS':'111122223333'}                                  | root alice
            Allow | 'Principal':{'AWS':'arn:aws:iam::111122223333:root'}                | root alice
            Allow | 'Principal':{'AWS':'arn:aws:iam::111122223333:user/staff/alice'}    | alice
            Allow | 'Principal':{'AWS':['444455556666'],'Service':'sns.amazonaws.com'}  | sns stranger
            Allow | 'Principal':{'Service':'s3.amazonaws.com','Federated':'x'}          | ""
            Allow | 'NotPrincipal':{'AWS':'111122223333'}                               | sns stranger
            Deny  | 'NotPrincipal':{'AWS':'111122223333'}                               | sns alice stranger
            Deny  | 'NotPrincipal':{'Service':'sns.amazonaws.com'}                      | root alice stranger
            Allow | 'Sid':'NoPrincipal'                                                 | ""
            Deny  | 'Sid':'NoPrincipal'                                                 | sns root alice stranger
            """)
    void statementAppliesToThePrincipalsItNames(String effect, String principal, String expected) {
        Policy policy = policy("{'Effect':'" + effect + "','Action':'*'," + principal + "}");
        Map<String, AccessRequest> requests = Map.of(
                "sns",
                DELIVERY,
                "root",
                call(ROOT, "sqs:SendMessage"),
                "alice",
                call(ALICE, "sqs:SendMessage"),
                "stranger",
                call(STRANGER, "sqs:SendMessage"));
        requests.forEach((who, request) -> assertThat(policy.evaluate(request) instanceof Decision.NotAllowed)
                .as(who)
                .isEqualTo(!expected.contains(who)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            true  | 'Action':'SQS:send?essage'
            false | 'Action':'sqs:Send'
            true  | 'NotAction':['sqs:Delete*','sns:*']
            false | 'NotAction':['sqs:Delete*','sqs:sendmessage']
            true  | 'Action':'*','Resource':'arn:aws:sqs:*:bill*'
            false | 'Action':'*','Resource':'arn:aws:sqs:*:*:Billing'
            false | 'Action':'*','NotResource':'QUEUE'
            true  | 'Action':'*','NotResource':'QUEUE-old'
            true  | 'Action':'*','Resource':'arn:aws:sqs:*:${aws:SourceAccount}:*'
            false | 'Action':'*','NotResource':'arn:aws:sqs:*:*:${aws:ResourceTag/a}'
            """)
    void actionsIgnoreCaseAndResourcesDoNot(boolean allowed, String elements) {
        assertThat(policy("{'Effect':'Allow','Principal':'*'," + elements + "}")
                        .evaluate(DELIVERY)
                        .allowed())
                .isEqualTo(allowed);
    }

    @Test
    void variablesArePlainTextBefore2012() {
        String allow = statement("Allow", "'StringEquals':{'sns:Endpoint':'${aws:username}'}");
        Policy old = Policy.parse(json("{'Statement':" + allow + "}"));
        assertThat(old.evaluate(call(ALICE, "sns:Subscribe").withSubscription("email", "alice"))
                        .allowed())
                .isFalse();
        assertThat(old.evaluate(call(ALICE, "sns:Subscribe").withSubscription("email", "${aws:username}"))
                        .allowed())
                .isTrue();
    }

    @Test
    void refusalExplainsTheNearestStatement() {
        Policy policy = policy(
                "{'Effect':'Allow','Principal':{'AWS':'444455556666'},'Action':'sqs:PurgeQueue'}",
                statement("Allow", "'ArnEquals':{'aws:SourceArn':'TOPIC-old'}"));
        assertThat(policy.evaluate(DELIVERY).describe())
                .isEqualTo(
                        json(
                                "not allowed: in the nearest statement, #2, ArnEquals aws:SourceArn 'TOPIC-old' does not hold: found 'TOPIC'"));
        assertThat(policy().evaluate(DELIVERY)).isEqualTo(new Decision.NotAllowed("the policy has no Allow statement"));
    }

    @Test
    void defaultTopicPolicyIsAwsOwn() {
        assertThat(Policy.defaultForTopic(TOPIC).json())
                .isEqualTo(json("{'Version':'2008-10-17','Id':'__default_policy_ID',"
                        + "'Statement':[{'Sid':'__default_statement_ID','Effect':'Allow','Principal':{'AWS':'*'},"
                        + "'Action':['SNS:GetTopicAttributes','SNS:SetTopicAttributes','SNS:AddPermission','SNS:RemovePermission',"
                        + "'SNS:DeleteTopic','SNS:Subscribe','SNS:ListSubscriptionsByTopic','SNS:Publish'],'Resource':'TOPIC',"
                        + "'Condition':{'StringEquals':{'AWS:SourceOwner':'111122223333'}}}]}"));
    }

    @Test
    void grantIsAppendedAndCanBeTakenBack() {
        Policy empty = Policy.emptyForQueue(QUEUE);
        Policy granted = empty.withGrant("in", List.of(STRANGER.account()), List.of("SQS:SendMessage"), QUEUE);
        assertThat(granted.json())
                .isEqualTo(
                        json(
                                "{'Version':'2008-10-17','Id':'QUEUE/SQSDefaultPolicy','Statement':[{'Sid':'in',"
                                        + "'Effect':'Allow','Principal':{'AWS':'arn:aws:iam::444455556666:root'},'Action':'SQS:SendMessage','Resource':'QUEUE'}]}"));
        assertThat(granted.evaluate(call(STRANGER, "sqs:SendMessage"))).isEqualTo(new Decision.Allowed("in"));
        assertThat(granted.hasStatement("in")).isTrue();
        assertThat(granted.withoutStatement("out")).isEqualTo(granted);
        assertThat(granted.withoutStatement("in")).isEqualTo(empty);
        assertThat(empty.statementCount()).isZero();
    }

    @Test
    void grantOfSeveralMakesListsAndKeepsALoneStatement() {
        Policy granted = Policy.parse(json("{'Statement':" + ALLOW_ALL + "}"))
                .withGrant(
                        "in",
                        List.of(ACCOUNT, STRANGER.account()),
                        List.of("SQS:SendMessage", "SQS:PurgeQueue"),
                        QUEUE);
        assertThat(granted.statementCount()).isEqualTo(2);
        assertThat(granted.json())
                .contains(
                        json(
                                "{'AWS':['arn:aws:iam::111122223333:root','arn:aws:iam::444455556666:root']},'Action':['SQS:SendMessage','SQS:PurgeQueue']"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ""                                                                           | must be a JSON object
            {'Statement':[]} x                                                           | Unrecognized token
            {}                                                                           | no Statement
            {'Statement':[],'Owner':'me'}                                                | unknown element Owner
            {'Statement':[],'Version':'2020-01-01'}                                      | Version must be
            {'Statement':[],'Id':7}                                                      | Id must be a string
            {'Statement':[null]}                                                         | Statement #1: The statement must be
            {'Statement':{'Effect':'allow','Action':'*'}}                                | Effect must be
            {'Statement':{'Effect':'Allow'}}                                             | Action or NotAction is required
            {'Statement':{'Effect':'Allow','Action':'*','Conditions':{}}}                | unknown element Conditions
            {'Statement':{'Effect':'Allow','Action':'*','NotAction':'*'}}                | exclude each other
            {'Statement':{'Effect':'Allow','NotAction':[]}}                              | at least one string
            {'Statement':{'Effect':'Allow','Action':'SendMessage'}}                      | begin with its service
            {'Statement':{'Effect':'Allow','Action':'*','Resource':null}}                | Resource must be
            {'Statement':{'Effect':'Allow','Action':'*','NotPrincipal':{}}}              | names a principal
            {'Statement':{'Effect':'Allow','Action':'*','Principal':{'Pet':'x'}}}        | Unknown kind of principal: Pet
            {'Statement':{'Effect':'Allow','Action':'*','Principal':{'AWS':'bob'}}}      | an account id or an ARN
            """)
    void documentThatIsNotUnderstoodIsRefused(String text, String reason) {
        assertThatThrownBy(() -> Policy.parse(json(text)))
                .isInstanceOf(InvalidDocumentException.class)
                .hasMessageContaining(reason);
    }
}
