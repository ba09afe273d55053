package io.belfry.delivery.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.common.net.AddressRange;
import io.netty.util.NetUtil;
import java.net.Inet6Address;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AddressGuardTest {
    private final AddressGuard strict = new AddressGuard(false, List.of());
    private final AddressGuard local = new AddressGuard(true, List.of());

    @ParameterizedTest
    @ValueSource(
            strings = {
                "203.0.113.7",
                "10.1.2.3",
                "172.17.0.1",
                "192.168.0.1",
                "100.64.0.1",
                "169.255.0.0",
                "2001:db8::1",
                "fd12::1",
                "::ffff:10.0.0.1",
                "64:ff9b::203.0.113.7",
                "2002:cb00:7107::1",
                "example.org",
                "localhost.example.org"
            })
    void allowsPublicAndPrivateAddressesAndLeavesNamesForLater(String host) {
        assertThat(strict.refusalOfLiteral(host)).isNull();
    }

    @ParameterizedTest
    @CsvSource({
        "169.254.169.254, metadata",
        "fd00:ec2::254, metadata",
        "[fd00:ec2::23], metadata",
        "fd20:ce::254, metadata",
        "100.100.100.200, metadata",
        "168.63.129.16, metadata",
        "192.0.0.192, metadata",
        "169.254.170.2, link-local",
        "fe80::1, link-local",
        "febf::1, link-local",
        "224.0.0.1, multicast",
        "ff02::1, multicast",
        "255.255.255.255, broadcast",
        "0.0.0.0, unspecified",
        "0.1.2.3, unspecified",
        "::, unspecified",
        "::ffff:169.254.169.254, metadata",
        "::ffff:a9fe:a9fe, metadata",
        "::169.254.169.254, metadata",
        "::ffff:0:a9fe:a9fe, metadata",
        "64:ff9b::a9fe:a9fe, metadata",
        "64:ff9b:1::a9fe:101, link-local",
        "2002:a9fe:a9fe::1, metadata"
    })
    void refusesSpecialAddressesAndNamesTheFix(String host, String kind) {
        assertThat(local.refusalOfLiteral(host)).contains(kind, "delivery.allow");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "127.0.0.1",
                "127.9.9.9",
                "::1",
                "[::1]",
                "::ffff:127.0.0.1",
                "2002:7f00:1::",
                "localhost",
                "LocalHost."
            })
    void allowsLoopbackOnlyWhenToldTo(String host) {
        assertThat(strict.refusalOfLiteral(host)).contains("loopback");
        assertThat(local.refusalOfLiteral(host)).isNull();
    }

    @Test
    void seesThroughAMappedAddressThatDnsReturnedAsIpv6() throws Exception {
        byte[] mapped = NetUtil.createByteArrayFromIpAddressString("::ffff:a9fe:a9fe");
        assertThat(local.refusal(Inet6Address.getByAddress("name", mapped, 0))).contains("metadata");
    }

    @Test
    void allowsListedRangesAndNoMore() {
        AddressGuard guard =
                new AddressGuard(false, List.of(AddressRange.parse("169.254.1.0/24"), AddressRange.parse("127.0.0.1")));
        assertThat(List.of("169.254.1.9", "64:ff9b::169.254.1.9", "localhost"))
                .allMatch(host -> guard.refusalOfLiteral(host) == null);
        assertThat(List.of("169.254.2.0", "127.0.0.2", "::1")).allMatch(host -> guard.refusalOfLiteral(host) != null);
    }
}
