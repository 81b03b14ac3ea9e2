package io.piececast.spark;

import com.google.common.base.Stopwatch;
import io.piececast.spark.PluginMessage.FileOffer;
import io.piececast.spark.PluginMessage.FileRequest;
import io.piececast.spark.PluginMessage.FileStatus;
import java.net.URI;
import java.nio.channels.ReadableByteChannel;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.spark.api.plugin.PluginContext;

/** Opens the files of the driver's file server on an executor, through the swarm if the driver offers that. Thread-safe. */
final class FileFetcher {
    private static final Duration OFFER_TIMEOUT = Duration.ofMinutes(10);
    private static final long MIN_POLL_MILLIS = 10;
    private static final long MAX_POLL_MILLIS = 1000;

    /** Polling adds at most this fraction, as a divisor, to the time that the driver takes to read a file. */
    private static final int POLL_DIVISOR = 8;

    private final PluginContext plugin;
    private final SparkBroadcastService service;

    FileFetcher(PluginContext plugin, SparkBroadcastService service) {
        this.plugin = plugin;
        this.service = service;
    }

    ReadableByteChannel open(String url, Supplier<ReadableByteChannel> stockOpener) {
        // The classes of a shell are fetched one by one, under a class loader's lock.
        if (url.endsWith(".class")) {
            return stockOpener.get();
        }
        try {
            Optional<SparkBroadcastDescriptor> offer = awaitOffer(url);
            if (offer.isPresent()) {
                return openOffered(url, offer.get(), stockOpener);
            }
        } catch (InterruptedException e) {
            throw Unchecked.rethrow(e);
        } catch (Exception e) {
            warnOfFallback(url, e);
        }
        return stockOpener.get();
    }

    private ReadableByteChannel openOffered(
            String url, SparkBroadcastDescriptor descriptor, Supplier<ReadableByteChannel> stockOpener) {
        Runnable onEnd = service.trackRead(descriptor, describeFile(url));
        return new FailoverChannel(
                AddedFileFormat.openStream(service.resolve(descriptor)),
                failure -> {
                    warnOfFallback(url, failure);
                    return stockOpener.get();
                },
                onEnd);
    }

    /** Polls, since the driver answers all plugins on one thread, which must not wait for a file to be read. */
    private Optional<SparkBroadcastDescriptor> awaitOffer(String url) throws Exception {
        Stopwatch stopwatch = Stopwatch.createStarted();
        while (stopwatch.elapsed().compareTo(OFFER_TIMEOUT) < 0) {
            PluginMessage reply = PluginMessage.decode(plugin.ask(new FileRequest(url).encode()));
            if (reply != FileStatus.PENDING) {
                return reply instanceof FileOffer offer ? Optional.of(offer.descriptor()) : Optional.empty();
            }
            Thread.sleep(Math.clamp(stopwatch.elapsed().toMillis() / POLL_DIVISOR, MIN_POLL_MILLIS, MAX_POLL_MILLIS));
        }
        throw new TimeoutException("The driver has not read the file in " + OFFER_TIMEOUT.toMinutes() + " minutes");
    }

    private static void warnOfFallback(String url, Exception failure) {
        PluginLog.warn(describeFile(url) + " falls back to stock Spark: " + failure);
    }

    private static String describeFile(String url) {
        String path = URI.create(url).getPath();
        return "File " + path.substring(path.lastIndexOf('/') + 1);
    }
}
