package io.piececast.runtime.net;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.InetAddresses;
import java.net.InetAddress;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AddressResolverTest {
    private static final List<InetAddress> INTERFACES = Stream.of(
                    "127.0.0.1", "::1", "fe80::1", "169.254.0.7", "0.0.0.0", "2001:db8::7", "192.0.2.7", "198.51.100.7")
            .map(InetAddresses::forString)
            .toList();

    @Test
    void aWildcardStandsForEveryRoutableAddressWithIpv4First() {
        assertThat(AddressResolver.selectRoutable(INTERFACES, false)).containsExactly("192.0.2.7", "198.51.100.7");
        assertThat(AddressResolver.selectRoutable(INTERFACES, true))
                .containsExactly("192.0.2.7", "198.51.100.7", "2001:db8::7");
    }

    @Test
    void loopbackIsTheLastResort() {
        assertThat(AddressResolver.selectRoutable(INTERFACES.subList(0, 5), true))
                .containsExactly(InetAddress.getLoopbackAddress().getHostAddress());
    }

    @Test
    void manyInterfacesDoNotOutgrowAHandle() {
        List<InetAddress> many = IntStream.range(1, 100)
                .mapToObj(i -> InetAddresses.forString("192.0.2." + i))
                .toList();

        assertThat(AddressResolver.selectRoutable(many, true)).hasSize(8);
    }
}
