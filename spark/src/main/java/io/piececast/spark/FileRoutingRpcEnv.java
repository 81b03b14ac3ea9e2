package io.piececast.spark;

import java.lang.reflect.Field;
import java.nio.channels.ReadableByteChannel;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.rpc.RpcAddress;
import org.apache.spark.rpc.RpcEndpoint;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.rpc.RpcEnv;
import org.apache.spark.rpc.RpcEnvFileServer;
import scala.Function0;
import scala.concurrent.Future;

/**
 * Replaces an executor's {@link RpcEnv}, and forwards everything but {@link #openChannel}. Spark reads each file of the
 * driver through that method, and then does its own caching, overwrite check, unpacking and chmod.
 */
final class FileRoutingRpcEnv extends RpcEnv {
    private final RpcEnv stockEnv;
    private final FileFetcher fetcher;

    private FileRoutingRpcEnv(SparkConf conf, RpcEnv stockEnv, FileFetcher fetcher) {
        super(conf);
        this.stockEnv = stockEnv;
        this.fetcher = fetcher;
    }

    /** Returns the field that {@link #install} sets. The driver calls it to detect an incompatible Spark for all executors. */
    static Field requireKnownInternals() throws ReflectiveOperationException {
        SparkInternals.requireConcrete(FileRoutingRpcEnv.class);
        return SparkInternals.getAccessibleField(SparkEnv.class, "rpcEnv", RpcEnv.class);
    }

    /** If this throws, Spark's own environment is still in place. */
    static void install(SparkEnv env, FileFetcher fetcher) throws ReflectiveOperationException {
        requireKnownInternals().set(env, new FileRoutingRpcEnv(env.conf(), env.rpcEnv(), fetcher));
    }

    @Override
    public ReadableByteChannel openChannel(String url) {
        return fetcher.open(url, () -> stockEnv.openChannel(url));
    }

    @Override
    public RpcEndpointRef endpointRef(RpcEndpoint endpoint) {
        return stockEnv.endpointRef(endpoint);
    }

    @Override
    public RpcAddress address() {
        return stockEnv.address();
    }

    @Override
    public RpcEndpointRef setupEndpoint(String name, RpcEndpoint endpoint) {
        return stockEnv.setupEndpoint(name, endpoint);
    }

    @Override
    public Future<RpcEndpointRef> asyncSetupEndpointRefByURI(String uri) {
        return stockEnv.asyncSetupEndpointRefByURI(uri);
    }

    @Override
    public void stop(RpcEndpointRef endpoint) {
        stockEnv.stop(endpoint);
    }

    @Override
    public void shutdown() {
        stockEnv.shutdown();
    }

    @Override
    public void awaitTermination() {
        stockEnv.awaitTermination();
    }

    @Override
    public <T> T deserialize(Function0<T> action) {
        return stockEnv.deserialize(action);
    }

    @Override
    public RpcEnvFileServer fileServer() {
        return stockEnv.fileServer();
    }
}
