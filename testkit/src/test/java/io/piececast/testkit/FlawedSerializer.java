package io.piececast.testkit;

import io.piececast.Broadcast;
import io.piececast.SerializationException;
import io.piececast.spi.PluginContext;
import io.piececast.spi.Serializer;
import io.piececast.spi.SerializerProvider;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputFilter;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The JDK's serialization with one deliberate flaw, each of a kind that real serializers have. */
final class FlawedSerializer implements SerializerProvider, Serializer {
    enum SerializerFlaw {
        DROPS_ACCESS_ORDER,
        DROPS_PROPERTIES_DEFAULTS,
        LOSES_THE_OFFSET,
        COPIES_SHARED_ROWS,
        MERGES_EQUAL_STRINGS,
        CHANGES_A_LISTS_CLASS,
        REJECTS_RECORDS,
        REJECTS_WITHOUT_DETAILS,
        SKIPS_WHAT_IS_NOT_SERIALIZABLE,
        BYPASSES_A_HANDLES_HOOK,
        IGNORES_THE_LOADER,
        HIDES_A_MISSING_CLASS,
        RETAINS_LOADERS,
        RETAINS_VALUES,
        IGNORES_THE_FILTER,
        FILTERS_AFTERWARDS,
        IGNORES_THE_FILTERS_LIMITS,
        IGNORES_TRUNCATION,
        WRAPS_FAILURES,
        CLOSES_THE_STREAM,
        SHARES_A_BUFFER
    }

    private final SerializerFlaw flaw;
    private final List<@Nullable Object> retained = new ArrayList<>();
    private final ByteArrayOutputStream sharedBuffer = new ByteArrayOutputStream();
    private Serializer jdk;

    FlawedSerializer(SerializerFlaw flaw) {
        this.flaw = flaw;
    }

    @Override
    public String name() {
        return "flawed";
    }

    @Override
    public Serializer create(PluginContext context) {
        jdk = new JdkSerializer();
        return this;
    }

    @Override
    public void write(@Nullable Object value, OutputStream out) throws IOException {
        switch (flaw) {
            case RETAINS_VALUES -> retained.add(value);
            case SHARES_A_BUFFER -> {
                sharedBuffer.reset();
                jdk.write(value, sharedBuffer);
                sharedBuffer.writeTo(out);
                return;
            }
            default -> {}
        }
        ObjectOutputStream stream = new ObjectOutputStream(out) {
            private final Map<String, String> strings = new HashMap<>();

            {
                enableReplaceObject(true);
            }

            @Override
            protected @Nullable Object replaceObject(Object object) {
                return flaw == SerializerFlaw.MERGES_EQUAL_STRINGS && object instanceof String text
                        ? strings.computeIfAbsent(text, same -> same)
                        : applyFlaw(object);
            }
        };
        stream.writeObject(
                flaw == SerializerFlaw.LOSES_THE_OFFSET && value instanceof ZonedDateTime time
                        ? time.withEarlierOffsetAtOverlap()
                        : value);
        stream.flush();
        if (flaw == SerializerFlaw.CLOSES_THE_STREAM) {
            stream.close();
        }
    }

    private @Nullable Object applyFlaw(Object object) {
        return switch (flaw) {
            case DROPS_ACCESS_ORDER -> object instanceof LinkedHashMap<?, ?> map ? new LinkedHashMap<>(map) : object;
            case DROPS_PROPERTIES_DEFAULTS ->
                object instanceof Properties original
                        ? JdkSamples.with(new Properties(), copy -> copy.putAll(original))
                        : object;
            case COPIES_SHARED_ROWS ->
                object instanceof int[][] rows
                        ? Stream.of(rows)
                                .map(row -> row == null ? null : row.clone())
                                .toArray(int[][]::new)
                        : object;
            case CHANGES_A_LISTS_CLASS ->
                object instanceof CopyOnWriteArrayList<?> list ? new ArrayList<>(list) : object;
            case REJECTS_RECORDS ->
                rejectIf(
                        object instanceof Record,
                        object.getClass().getName() + ": set piececast.serializer=java",
                        object);
            case REJECTS_WITHOUT_DETAILS -> rejectIf(object instanceof BitSet, "unsupported", object);
            case SKIPS_WHAT_IS_NOT_SERIALIZABLE -> object instanceof Serializable ? object : null;
            case BYPASSES_A_HANDLES_HOOK -> object instanceof Broadcast<?> ? object.toString() : object;
            default -> object;
        };
    }

    private static Object rejectIf(boolean reject, String message, Object object) {
        if (reject) {
            throw new SerializationException(message);
        }
        return object;
    }

    @Override
    public @Nullable Object read(InputStream in, ClassLoader loader, @Nullable ObjectInputFilter filter)
            throws IOException, ClassNotFoundException {
        if (flaw == SerializerFlaw.RETAINS_LOADERS) {
            retained.add(loader);
        }
        try {
            return switch (flaw) {
                case IGNORES_THE_LOADER -> jdk.read(in, getClass().getClassLoader(), filter);
                case IGNORES_THE_FILTER -> jdk.read(in, loader, null);
                case IGNORES_THE_FILTERS_LIMITS ->
                    jdk.read(
                            in,
                            loader,
                            info -> info.arrayLength() < 0
                                    ? filter.checkInput(info)
                                    : ObjectInputFilter.Status.ALLOWED);
                case FILTERS_AFTERWARDS -> {
                    byte[] bytes = in.readAllBytes();
                    jdk.read(new ByteArrayInputStream(bytes), loader, null);
                    yield jdk.read(new ByteArrayInputStream(bytes), loader, filter);
                }
                default -> jdk.read(in, loader, filter);
            };
        } catch (ClassNotFoundException e) {
            throw flaw == SerializerFlaw.HIDES_A_MISSING_CLASS ? new ClassNotFoundException("a class") : e;
        } catch (IOException e) {
            if (flaw == SerializerFlaw.IGNORES_TRUNCATION) {
                return List.of();
            }
            throw flaw == SerializerFlaw.WRAPS_FAILURES ? new IOException(e) : e;
        }
    }
}
