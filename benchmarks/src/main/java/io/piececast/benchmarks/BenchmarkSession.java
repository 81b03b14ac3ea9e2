package io.piececast.benchmarks;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One contender on one network. Its JVMs start lazily, and serve one case after another. */
public final class BenchmarkSession implements AutoCloseable {
    private NetworkSpec network;
    private final SystemUnderTest contender;
    private final BenchmarkOptions options;
    private @Nullable Hosts hosts;
    private @Nullable BenchmarkCluster cluster;

    public BenchmarkSession(NetworkSpec network, SystemUnderTest contender, BenchmarkOptions options) {
        this.network = network;
        this.contender = contender;
        this.options = options;
    }

    public NetworkSpec getNetwork() {
        return network;
    }

    public SystemUnderTest getContender() {
        return contender;
    }

    public Hosts getHosts() {
        if (hosts == null) {
            hosts = new Hosts(network);
        }
        return hosts;
    }

    /** Returns the JVMs. New ones have opened their managers, as an engine's workers do when they start. */
    public BenchmarkCluster getCluster() {
        if (cluster == null) {
            cluster = startCluster();
            cluster.openManagers();
        }
        return cluster;
    }

    /** Replaces the JVMs with new ones, whose receivers open their managers on their first read. */
    void restartWithoutManagers() {
        close();
        cluster = startCluster();
    }

    private BenchmarkCluster startCluster() {
        return contender.clusterFactory().start(getHosts(), contender, options);
    }

    /** Gives every link of a shaped network another rate, and keeps the JVMs. */
    public void setLinkRates(int mbit) {
        if (hosts != null && mbit != network.mbit()) {
            for (int host = 0; host <= network.receiverCount(); host++) {
                hosts.getNamespaces().setLinkRate(host, mbit);
            }
        }
        network = network.withMbit(mbit);
    }

    /** Replaces the JVMs with new ones of Piececast's, whose origin has these flags. */
    BenchmarkCluster restartWith(List<String> originFlags) {
        close();
        cluster = new PiececastCluster(getHosts(), contender, options, originFlags);
        return cluster;
    }

    /** Stops the JVMs. The next use starts new ones. */
    @Override
    public void close() {
        if (hosts != null) {
            hosts.close();
        }
        hosts = null;
        cluster = null;
    }
}
