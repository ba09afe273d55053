package io.belfry.policy.access;

import static io.belfry.policy.access.PolicyFixtures.ALICE;
import static io.belfry.policy.access.PolicyFixtures.ALLOW_ALL;
import static io.belfry.policy.access.PolicyFixtures.DELIVERY;
import static io.belfry.policy.access.PolicyFixtures.call;
import static io.belfry.policy.access.PolicyFixtures.policy;
import static io.belfry.policy.access.PolicyFixtures.statement;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.model.InvalidDocumentException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConditionTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            true  | 'ArnEquals':{'aws:SourceArn':'TOPIC'}
            true  | 'ArnEquals':{'AWS:SOURCEARN':['TOPIC-old','TOPIC']}
            false | 'ArnEquals':{'aws:SourceArn':'TOPIC-old'}
            false | 'ArnEquals':{'aws:SourceArn':[]}
            true  | 'ArnEquals':{'aws:SourceArn':'arn:aws:sns:*:111122223333:ord?rs'}
            true  | 'ArnLike':{'aws:SourceArn':'*'}
            false | 'ArnLike':{'aws:SourceArn':'arn:aws:sns:*:orders'}
            true  | 'StringLike':{'aws:SourceArn':'arn:aws:sns:*:orders'}
            false | 'ArnNotLike':{'aws:SourceArn':['TOPIC-old','arn:aws:sns:*:*:*']}
            true  | 'ArnNotEquals':{'aws:SourceArn':'TOPIC-old'}
            true  | 'StringEquals':{'aws:SourceAccount':111122223333,'aws:SourceOwner':'111122223333'}
            false | 'StringEquals':{'aws:SourceAccount':'111122223333','aws:RequestedRegion':'eu-west-1'}
            false | 'StringEquals':{'aws:SourceAccount':'*'}
            false | 'StringEquals':{'aws:RequestedRegion':'US-EAST-1'}
            true  | 'StringEqualsIgnoreCase':{'aws:RequestedRegion':'US-EAST-1'}
            false | 'StringNotEqualsIgnoreCase':{'aws:RequestedRegion':'US-EAST-1'}
            true  | 'Bool':{'aws:SecureTransport':true,'aws:PrincipalIsAWSService':'True'}
            false | 'Bool':{'aws:SecureTransport':true},'StringNotLike':{'aws:PrincipalServiceName':'sns.*'}
            true  | 'BinaryEquals':{'aws:RequestedRegion':'dXMtZWFzdC0x'}
            true  | 'NumericEquals':{'aws:EpochTime':1800014400.0}
            false | 'NumericNotEquals':{'aws:EpochTime':'1800014400'}
            false | 'NumericLessThan':{'aws:EpochTime':1800014400}
            true  | 'NumericLessThanEquals':{'aws:EpochTime':1800014400}
            true  | 'NumericLessThan':{'aws:EpochTime':'1e999999999'}
            false | 'NumericGreaterThan':{'aws:SourceArn':0}
            true  | 'DateEquals':{'aws:CurrentTime':'2027-01-15T13:00+01:00'}
            true  | 'DateGreaterThan':{'aws:CurrentTime':'2027-01-15','aws:EpochTime':'2027-01'}
            true  | 'DateGreaterThanEquals':{'aws:CurrentTime':1800014400}
            true  | 'DateLessThan':{'aws:CurrentTime':'2027-01-15T12:00:00.5Z'}
            false | 'DateGreaterThan':{'aws:CurrentTime':'2027-01-15T12:00:00Z'}
            false | 'StringEquals':{'aws:PrincipalOrgID':'o-1'}
            true  | 'StringNotEquals':{'aws:SourceVpce':'vpce-1'}
            true  | 'StringEqualsIfExists':{'aws:PrincipalTag/team':'red'}
            false | 'StringEqualsIfExists':{'aws:SourceAccount':'444455556666'}
            true  | 'NotIpAddress':{'aws:SourceIp':'0.0.0.0/0'}
            true  | 'ForAllValues:StringEquals':{'aws:TagKeys':'team'}
            false | 'ForAllValues:ArnEquals':{'aws:SourceArn':'TOPIC-old'}
            true  | 'ForAnyValue:ArnEquals':{'aws:SourceArn':'TOPIC'}
            false | 'ForAnyValue:StringNotEquals':{'aws:CalledVia':'x'}
            true  | 'Null':{'aws:SourceIp':true,'aws:SourceArn':'false'}
            false | 'Null':{'aws:SourceArn':'true'}
            false | 'Null':{'aws:SourceIp':'false'}
            true  | 'StringEquals':{'aws:SourceAccount':'${aws:ResourceAccount}'}
            false | 'StringLike':{'aws:SourceAccount':'*${aws:username}'}
            true  | 'StringNotEquals':{'aws:SourceAccount':'${aws:username}'}
            true  | 'StringLike':{'aws:SourceArn':'*:${aws:username, `orders`}'}
            false | 'StringLike':{'aws:SourceArn':'${aws:username, `*`}'}
            """)
    void conditionsJudgeADelivery(boolean holds, String condition) {
        assertHolds(holds, condition, DELIVERY);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            true  | 'IpAddress':{'aws:SourceIp':'192.0.2.64/26'}
            true  | 'IpAddress':{'aws:SourceIp':['2001:db8::/32','192.0.2.77']}
            false | 'IpAddress':{'aws:SourceIp':['192.0.2.0/26','::/0']}
            false | 'NotIpAddress':{'aws:SourceIp':'0.0.0.0/0'}
            true  | 'Bool':{'aws:SecureTransport':'false','aws:PrincipalIsAWSService':false}
            true  | 'StringEquals':{'aws:username':'alice','aws:PrincipalType':'User'}
            true  | 'ArnLike':{'aws:PrincipalArn':'arn:aws:iam::${aws:PrincipalAccount}:user/*'}
            true  | 'Null':{'aws:SourceOwner':true,'aws:SourceArn':true}
            true  | 'StringEquals':{'sns:Protocol':'https'}
            true  | 'StringLike':{'sns:Endpoint':'https://*/${aws:username}${?}all=${*}'}
            false | 'StringLike':{'sns:Endpoint':'https://${*}'}
            """)
    void conditionsJudgeACaller(boolean holds, String condition) {
        assertHolds(
                holds,
                condition,
                call(ALICE, "sns:Subscribe").withSubscription("https", "https://example.com/alice?all=*"));
    }

    @ParameterizedTest
    @CsvSource({
        "2001:db8::1, true",
        "2001:db9::1, false",
        "fe80::1%eth9, true",
        "::ffff:192.0.2.1, true",
        "local, false"
    })
    void sourceAddressesAreReadInEveryForm(String address, boolean holds) {
        AccessRequest request = call(ALICE, "sqs:SendMessage", new CallerConnection(address, true));
        assertHolds(holds, "'IpAddress':{'aws:SourceIp':['2001:DB8::/32','fe80::/10','192.0.2.0/24']}", request);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'StringEquals':{'aws:Moon':'full'}",
                "'StringNotEquals':{'aws:Moon':'full'}",
                "'StringEqualsIfExists':{'aws:Moon':'full'}",
                "'ForAllValues:StringEquals':{'aws:Moon':'full'}",
                "'Null':{'aws:Moon':'true'}",
                "'StringNotEquals':{'aws:PrincipalAccount':'${aws:Moon, `full`}'}",
                "'StringNotLike':{'aws:UserAgent':'curl*'}",
                "'StringEquals':{'SourceArn':'x'}",
                "'StringEquals':{'sqs:Moon':'x'}",
                "'StringEquals':{'kms:RequestAlias':'x'}"
            })
    void aKeyThatCannotBeEvaluatedIsRefusedUnlessItsStatementIsOfAnotherService(String condition) {
        for (String effect : List.of("Allow", "Deny")) {
            String statement = statement(effect, condition);
            assertThatThrownBy(() -> policy(statement))
                    .isInstanceOf(InvalidDocumentException.class)
                    .hasMessageContaining("cannot evaluate the condition key");
            assertThat(policy(ALLOW_ALL, statement.replace("'Action':'*'", "'Action':'s3:*'"))
                            .evaluate(DELIVERY)
                            .allowed())
                    .isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "s3:x-amz-acl",
                "lambda:SourceFunctionArn",
                "token.actions.githubusercontent.com:sub",
                "cloudwatch:namespace",
                "kms:GrantIsForAWSResource",
                "kms:EncryptionContext:aws:logs:arn"
            })
    void aKeyOfWhatBelfryDoesNotHaveIsAbsent(String key) {
        assertHolds(true, "'Null':{'" + key + "':true}", DELIVERY);
        assertHolds(false, "'StringLike':{'" + key + "':'*'}", DELIVERY);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'StringNotEquals':{'aws:ResourceTag/stage':'live'}",
                "'ForAllValues:StringEquals':{'aws:TagKeys':'team'}"
            })
    void unknownTagsNeverAllowAndNeverLiftADeny(String condition) {
        AccessRequest request = call(ALICE, "sqs:TagQueue");
        assertThat(policy(statement("Allow", condition)).evaluate(request).describe())
                .contains("is not known for this action");
        assertThat(policy(ALLOW_ALL, statement("Deny", condition)).evaluate(request))
                .isEqualTo(new Decision.Denied("#2"));
    }

    @Test
    void denyWithUnknownTagsStillNeedsItsOtherConditions() {
        String deny =
                statement("Deny", "'StringEquals':{'aws:ResourceTag/a':'b'},'Bool':{'aws:SecureTransport':false}");
        assertThat(policy(ALLOW_ALL, deny).evaluate(DELIVERY).allowed()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'StringResembles':{}                              | Unknown condition operator StringResembles
            'stringequals':{}                                 | Unknown condition operator
            'NullIfExists':{}                                 | Unknown condition operator
            'ForAllValues:IfExists':{}                        | Unknown condition operator
            'ForSomeValues:StringEquals':{}                   | Unknown condition operator
            'StringEquals':'x'                                | must be a JSON object
            'StringEquals':{'k':null}                         | takes only strings
            'StringEquals':{'k':[['x']]}                      | takes only strings
            'StringEquals':{'s3:a':'x'},'StringEquals':{'s3:b':'x'} | Duplicate
            'StringEquals':{'k':'${aws:username'}             | not closed
            'StringEquals':{'k':'${aws:username, guest}'}     | single quotes
            'Bool':{'k':'yes'}                                | Neither true nor false: yes
            'NumericEquals':{'k':'many'}                      | Not a number: many
            'DateEquals':{'k':'2027-02-30'}                   | Not a date
            'IpAddress':{'k':'192.0.2.0/33'}                  | Not an IP address
            'IpAddress':{'k':'192.0.2.0/'}                    | Not an IP address
            'IpAddress':{'k':'192.0.2.256'}                   | Not an IP address
            'IpAddress':{'k':'10'}                            | Not an IP address
            'BinaryEquals':{'k':'!'}                          | Not Base64
            """)
    void conditionThatCannotBeEvaluatedIsRefused(String condition, String reason) {
        assertThatThrownBy(() -> policy(statement("Allow", condition)))
                .isInstanceOf(InvalidDocumentException.class)
                .hasMessageContaining(reason);
    }

    private static void assertHolds(boolean holds, String condition, AccessRequest request) {
        assertThat(policy(statement("Allow", condition)).evaluate(request).allowed())
                .isEqualTo(holds);
        assertThat(policy(ALLOW_ALL, statement("Deny", condition))
                        .evaluate(request)
                        .allowed())
                .isEqualTo(!holds);
    }
}
