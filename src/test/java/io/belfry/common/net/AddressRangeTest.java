package io.belfry.common.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.model.InvalidDocumentException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AddressRangeTest {
    @ParameterizedTest
    @CsvSource({
        "10.0.0.0/8, 10.255.255.255, true",
        "10.0.0.0/8, 11.0.0.0, false",
        "10.1.2.3/8, 10.0.0.0, true",
        "10.0.0.0/31, 10.0.0.2, false",
        "0.0.0.0/0, 255.0.0.1, true",
        "0.0.0.0/0, ::1, false",
        "::/0, 10.0.0.1, false",
        "fc00::/7, fdff::1, true",
        "fc00::/7, fe00::, false",
        "::ffff:10.0.0.0/104, 10.9.9.9, true",
        "::ffff:10.0.0.0/104, 11.0.0.0, false",
        "::ffff:10.0.0.0/8, 10.9.9.9, true",
        "64:ff9b::10.0.0.0/104, 64:ff9b::a09:909, true",
        "fe80::/10, fe80::1%no-such-interface, true",
        "::1, [::1], true"
    })
    void rangeHoldsTheAddressesUnderItsPrefix(String range, String address, boolean contained) {
        assertThat(AddressRange.parse(range).contains(IpLiterals.parse(address)))
                .isEqualTo(contained);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "localhost",
                "10.0.0/8",
                "10.0.0.0/",
                "10.0.0.0/33",
                "10.0.0.0/-1",
                "::/129",
                "10.0.0.0/8/8",
                "256.0.0.0",
                "cafe",
                "dead.beef",
                "[10.0.0.0]",
                "10.0.0.0%eth0",
                "::ffff:10.0.0.0/64"
            })
    void rangeMustBeALiteral(String text) {
        assertThatThrownBy(() -> AddressRange.parse(text)).isInstanceOf(InvalidDocumentException.class);
    }
}
