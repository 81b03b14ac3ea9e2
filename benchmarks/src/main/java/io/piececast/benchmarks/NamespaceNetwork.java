package io.piececast.benchmarks;

import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Hosts made of network namespaces, on a switch in a namespace of its own, with links shaped both ways. Nothing is
 * attached to the machine's own network.
 */
public final class NamespaceNetwork implements AutoCloseable {
    private static final Pattern PORT = Pattern.compile("\\bp(\\d+): *(\\d+)(?: +\\d+){7} +(\\d+)");
    private static final Pattern DROPPED = Pattern.compile("dropped (\\d+)");

    /** Bytes by host, and the packets that the shapers dropped, since the network was built. */
    public record Traffic(Map<Integer, Long> sent, Map<Integer, Long> received, long drops) {}

    private final String prefix = "piececast" + ProcessHandle.current().pid();
    private final String switchNamespace = prefix + "-switch";
    private final NetworkSpec network;
    private final Deque<String> namespaces = new ConcurrentLinkedDeque<>();

    private volatile @Nullable DelayBridge delayBridge;

    NamespaceNetwork(NetworkSpec network) {
        this.network = network;
    }

    /** Returns the error of a trial setup, if it fails. */
    private static Optional<String> findSetupError() {
        try (NamespaceNetwork probe = new NamespaceNetwork(new NetworkSpec(0, 100))) {
            probe.build();
            return Optional.empty();
        } catch (RuntimeException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }

    /** Returns whether this machine can create the namespaces. If not, adds the reason to the report. */
    public static boolean isSupported(BenchmarkReport report) {
        Optional<String> setupError = findSetupError();
        setupError.ifPresent(reason ->
                report.addNote("The shaped hosts were skipped: they need Linux, root, iproute2 and sysctl. " + reason));
        return setupError.isEmpty();
    }

    static String getAddress(int host) {
        return "10.77.0." + (host + 1);
    }

    void build() {
        addNamespace(switchNamespace);
        runCommand("ip netns exec %s sysctl -qew net.bridge.bridge-nf-call-iptables=0", switchNamespace);
        boolean delayed = network.roundTripMillis() > 0;
        List<String> taps = new ArrayList<>();
        for (int host = 0; host <= network.receiverCount(); host++) {
            // With a delay, each host has a bridge of its own that is attached to the DelayBridge.
            int bridge = delayed ? host : 0;
            if (bridge == host) {
                runCommand("ip -n %s link add br%d up type bridge", switchNamespace, bridge);
            }
            if (delayed) {
                taps.add("tap" + host);
                runCommand("ip -n %s tuntap add tap%d mode tap vnet_hdr", switchNamespace, host);
                runCommand("ip -n %s link set tap%d master br%d up", switchNamespace, host, bridge);
            }
            String namespace = getNamespace(host);
            addNamespace(namespace);
            runCommand("ip -n %s link add p%d type veth peer name eth0 netns %s", switchNamespace, host, namespace);
            runCommand("ip -n %s link set p%d master br%d up", switchNamespace, host, bridge);
            runCommand("ip -n %s addr add %s/24 dev eth0", namespace, getAddress(host));
            runCommand("ip -n %s link set lo up", namespace);
            runCommand("ip -n %s link set eth0 up", namespace);
            setLinkRate(host, network.mbit());
        }
        if (delayed) {
            delayBridge = DelayBridge.start(switchNamespace, network.roundTripMillis() / 2.0, taps);
        }
    }

    public String getNamespace(int host) {
        return prefix + "-host" + host;
    }

    public void setLinkRate(int host, int mbit) {
        // The burst is above 64 KiB, so that the shaper passes segmentation-offloaded packets whole.
        String shaper = "root tbf rate " + mbit + "mbit burst 256kb latency 20ms";
        runCommand("tc -n %s qdisc replace dev eth0 %s", getNamespace(host), shaper);
        runCommand("tc -n %s qdisc replace dev p%d %s", switchNamespace, host, shaper);
    }

    /** Makes the switch drop whatever one receiver sends to another. */
    void isolateReceivers() {
        for (int host = 1; host <= network.receiverCount(); host++) {
            runCommand("ip -n %s link set p%d type bridge_slave isolated on", switchNamespace, host);
        }
    }

    public Traffic readTraffic() {
        Map<Integer, Long> sent = new HashMap<>();
        Map<Integer, Long> received = new HashMap<>();
        PORT.matcher(runCommand("ip netns exec %s cat /proc/net/dev", switchNamespace))
                .results()
                .forEach(port -> {
                    sent.put(Integer.valueOf(port.group(1)), Long.valueOf(port.group(2)));
                    received.put(Integer.valueOf(port.group(1)), Long.valueOf(port.group(3)));
                });
        long drops = namespaces.stream()
                .flatMap(namespace -> DROPPED.matcher(runCommand("tc -n %s -s qdisc", namespace))
                        .results())
                .mapToLong(dropped -> Long.parseLong(dropped.group(1)))
                .sum();
        return new Traffic(sent, received, drops);
    }

    @Override
    public void close() {
        Optional.ofNullable(delayBridge).ifPresent(DelayBridge::close);
        for (String namespace = namespaces.poll(); namespace != null; namespace = namespaces.poll()) {
            runCommand("ip netns del %s", namespace);
        }
    }

    private void addNamespace(String namespace) {
        runCommand("ip netns add %s", namespace);
        namespaces.push(namespace);
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static String runCommand(String format, Object... arguments) {
        return Commands.run(String.format(Locale.ROOT, format, arguments).split(" "));
    }
}
