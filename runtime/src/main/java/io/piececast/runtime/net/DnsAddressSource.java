package io.piececast.runtime.net;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.Consumer;

/** Resolves host names again for each round of a {@link Reconnector}, on a virtual thread, since DNS may be slow. */
public record DnsAddressSource(ProtocolLock lock, List<InetSocketAddress> unresolved)
        implements Reconnector.AddressSource {
    @Override
    public void resolve(Consumer<List<InetSocketAddress>> callback) {
        if (AddressResolver.areLiterals(unresolved)) {
            callback.accept(AddressResolver.resolveAll(unresolved));
            return;
        }
        Thread.ofVirtual().name("piececast-dns").start(() -> {
            List<InetSocketAddress> resolved = AddressResolver.resolveAll(unresolved);
            lock.run(() -> callback.accept(resolved));
        });
    }
}
