package io.piececast.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import io.piececast.BroadcastManager;
import io.piececast.Feed;
import io.piececast.FeedPin;
import io.piececast.FeedReader;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.Writer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/** A plain HTTP service in a separate JVM, whose block list changes while it runs and outlives its publisher. */
public final class RulesService {
    private RulesService() {}

    public static void main(String[] args) throws IOException {
        try (BroadcastManager manager = BroadcastManager.open()) {
            Feed<List<String>> feed = manager.feed("blocked users");
            long firstVersion = feed.publish(List.of("spam.*"));
            Process service = Workers.start(Service.class, "0");
            try (PrintStream input = new PrintStream(service.getOutputStream(), true, UTF_8);
                    BufferedReader output = service.inputReader(UTF_8)) {
                input.println(feed.token());
                String address = output.readLine();
                printResponse(address, "bot7", firstVersion);
                printResponse(address, "bot7", feed.publish(List.of("spam.*", "bot\\d+")));
                long lastVersion = feed.rollback();
                printResponse(address, "bot7", lastVersion);
                feed.close();
                printResponse(address, "spammer", lastVersion);
            } finally {
                service.destroy();
            }
        }
    }

    private static void printResponse(String address, String user, long version) throws IOException {
        try (InputStream response =
                URI.create(address + "/" + user + "?" + version).toURL().openStream()) {
            System.out.println(new String(response.readAllBytes(), UTF_8));
        }
    }

    /** Answers {@code GET /user?version} by rules of at least that version, until its input ends. */
    public static final class Service {
        private Service() {}

        public static void main(String[] args) throws IOException {
            BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            try (BroadcastManager manager = BroadcastManager.open()) {
                FeedReader<List<String>> rules = manager.follow(input.readLine());
                // Compiled once for each version, outside the request path.
                FeedReader<Pattern> blocked =
                        rules.withSetUp("pattern", list -> Pattern.compile(String.join("|", list)));

                HttpServer server = HttpServer.create(
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0])), 0);
                server.createContext("/", exchange -> {
                    byte[] response =
                            evaluateRules(blocked, exchange.getRequestURI()).getBytes(UTF_8);
                    exchange.sendResponseHeaders(200, response.length);
                    try (OutputStream body = exchange.getResponseBody()) {
                        body.write(response);
                    }
                });
                server.start();
                System.out.println("http://localhost:" + server.getAddress().getPort());
                input.transferTo(Writer.nullWriter());
                server.stop(0);
            }
        }

        private static String evaluateRules(FeedReader<Pattern> blocked, URI request) {
            String user = request.getPath().substring(1);
            try (FeedPin<Pattern> pin =
                    blocked.pin(Long.parseLong(Objects.requireNonNullElse(request.getQuery(), "1")))) {
                return "Version " + pin.version() + (pin.value().matcher(user).matches() ? " blocks " : " allows ")
                        + user;
            }
        }
    }
}
