package io.piececast.testkit;

import static io.piececast.testkit.JdkSamples.list;
import static io.piececast.testkit.JdkSamples.twice;
import static io.piececast.testkit.JdkSamples.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectInput;
import java.io.ObjectInputStream;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamField;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.Vector;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The part of the corpus that is made of classes such as users write. */
@SuppressWarnings({"serial", "UnusedVariable", "UnusedMethod", "unchecked", "JdkObsolete"
}) // Serialization reads the fields and calls the methods.
final class UserSamples extends SampleCorpus {
    UserSamples() {
        addPlainSamples();
        addRecordSamples();
        addHookSamples();
        addFunctionSamples();
    }

    private void addPlainSamples() {
        require("fields of every type", AllTypesObject::new);
        require("a shared object", () -> twice(new Node(1)));
        require("a cycle", () -> with(new Node(1), node -> node.next = with(new Node(2), other -> other.next = node)));
        require("a chain of 300", () -> chain(300));
        require("a transient field with an initializer", WithInitializers::new, copy -> list(copy.skipped, copy.kept));
        add("a field that hides another", FieldHider::new);
        add(
                "a superclass that is not serializable",
                () -> with(new Derived(), derived -> derived.baseField = 9),
                copy -> copy.baseField);
        add("an inner class", () -> new WithInitializers().new Inner(), WithInitializers.Inner::outer);
        add("an anonymous class", UserSamples::createAnonymous);
        add("an enum constant with a body", () -> list(Sign.MINUS, Sign.PLUS, new Sign[] {Sign.MINUS}));
        add("a list that violates its type argument", HeapPolluted::new);
        add("a subclass of HashMap", () -> with(new NamedMap(), map -> map.put("a", 1)));
        add("a subclass of ArrayList whose add has effects", () -> with(new CountingList(), list -> list.add(1)));
        add("a subclass of BigDecimal", () -> new Money("1.50"));
        add(
                "an object in a set that it references",
                () -> with(new Node(1), node -> node.next = new HashSet<>(List.of(node))));
        add(
                "a cycle through a sorted map",
                () -> with(new Node(1), node -> node.next = new TreeMap<>(Map.of(node, 1, new Node(0), 0))));
    }

    private void addRecordSamples() {
        require(
                "a record",
                () -> new AllTypesRecord(
                        true, (byte) -1, '\uffff', (short) -2, -3, Long.MIN_VALUE, -0f, Double.NaN, "a", list(1)));
        require("a shared record", () -> twice(new Box(new Box(null))));
        add("an empty record", EmptyRecord::new);
        add("a record whose constructor and accessor have effects", () -> new IncrementingRecord(1));
        add(
                "a record in a cycle",
                () -> with(new Box(list()), box -> ((List<Object>) requireNonNull(box.content)).add(box)));
        add("a record in a cycle through a hook", () -> {
            CustomSerialized inner = new CustomSerialized(null);
            Box box = new Box(inner);
            inner.content = box;
            return list(box, new CustomSerialized(box));
        });
        add("a record with readResolve", () -> new ResolvingRecord(1));
    }

    private void addHookSamples() {
        require(
                "writeObject and readObject",
                () -> list(new CustomSerialized(new Node(1))),
                list -> ((CustomSerialized) list.get(0)).extra);
        add("an object shared with a custom-serialized one, in both orders", () -> {
            Node before = new Node(1);
            Node after = new Node(2);
            return list(before, new CustomSerialized(list(before, after)), after, new CustomSerialized(after));
        });
        add("a cycle through a hook", () -> with(new Node(1), node -> node.next = new CustomSerialized(node)));
        add(
                "a cycle through an immutable list",
                () -> with(new Node(1), node -> node.next = ImmutableList.of(node, List.of(node))));
        add("a singleton with readResolve", () -> twice(Singleton.INSTANCE), list -> list.get(1) == Singleton.INSTANCE);
        add("a shared object with writeReplace", () -> twice(new WithWriteReplace(5)));
        add("an inherited writeReplace", () -> new WithWriteReplace(6) {});
        add("a writeReplace that gives null", () -> list(new ReplacedByNull(), 1));
        add(
                "an Externalizable",
                () -> twice(with(new ExternalizableValue(), external -> external.content = list(external))));
        add("serialPersistentFields", WithPersistentFields::new, copy -> copy.actual);
        add("writeUnshared", () -> {
            Node node = new Node(1);
            return list(node, new UnsharedWriter(node), node);
        });
        add(
                "a hook that reads to the end of its data",
                () -> list(new ReadsToEnd(), "after"),
                list -> ((ReadsToEnd) list.get(0)).remainingData);
        add(
                "a validation that needs the whole graph",
                () -> with(list(), list -> list.addAll(List.of(new WithValidation(list), 2, 3))),
                list -> ((WithValidation) list.get(0)).observedSize);
    }

    private void addFunctionSamples() {
        require("a lambda that captures", () -> createAdder(new Node(5)), copy -> copy.applyAsInt(1));
        require("a method reference", () -> (IntUnaryOperator & Serializable) Math::abs, copy -> copy.applyAsInt(-1));
        require("a lambda beside what it captures", () -> {
            Node node = new Node(5);
            return list(node, createAdder(node));
        });
        add(
                "a map sorted by a lambda",
                () -> with(
                        new TreeMap<String, Integer>(
                                Comparator.comparing((Function<String, Integer> & Serializable) String::length)),
                        map -> map.put("ab", 1)),
                map -> map.get("cd"));
        add(
                "a proxy",
                () -> (Supplier<?>) Proxy.newProxyInstance(
                        UserSamples.class.getClassLoader(), new Class<?>[] {Supplier.class}, new MethodNameHandler()),
                Supplier::get);
    }

    /** A graph of shared and cyclic references through plain, custom-serialized and library classes. */
    static Object randomGraph(long seed) {
        Random random = new Random(seed);
        // Every other graph stays within what any serializer handles by itself.
        int kindCount = seed % 2 == 0 ? 6 : 10;
        List<Object> nodes = list("text" + seed);
        List<Consumer<Object>> edgeSetters = new ArrayList<>();
        for (int i = 0; i < 60; i++) {
            int id = i;
            nodes.add(
                    switch (random.nextInt(kindCount)) {
                        case 0 -> with(new Node(id), node -> edgeSetters.add(value -> node.next = value));
                        case 1 -> with(list(), list -> edgeSetters.addAll(List.of(list::add, list::add, list::add)));
                        case 2 -> with(new HashMap<>(), map -> edgeSetters.add(value -> map.put("key" + id, value)));
                        case 3 -> with(new Object[2], array -> edgeSetters.add(value -> array[1] = value));
                        case 4 -> "\u00e9\u20ac".repeat(random.nextInt(2000)) + id;
                        case 5 -> random.longs(random.nextInt(3000)).toArray();
                        case 6 ->
                            with(
                                    new CustomSerialized(null),
                                    custom -> edgeSetters.add(value -> custom.content = value));
                        case 7 -> with(new Vector<>(), list -> edgeSetters.addAll(List.of(list::add, list::add)));
                        case 8 -> with(new AtomicReference<>(), reference -> edgeSetters.add(reference::set));
                        default -> BigDecimal.valueOf(random.nextLong(), id);
                    });
        }
        edgeSetters.forEach(setter -> setter.accept(nodes.get(random.nextInt(nodes.size()))));
        Collections.shuffle(nodes, random);
        return nodes;
    }

    static Node chain(int length) {
        Node head = new Node(0);
        for (int id = 1; id < length; id++) {
            Node next = head;
            head = new Node(id);
            head.next = next;
        }
        return head;
    }

    /** Static, so that the instance has no enclosing one. */
    private static Serializable createAnonymous() {
        return new Serializable() {
            final int field = 4;
        };
    }

    private static IntUnaryOperator createAdder(Node node) {
        return (IntUnaryOperator & Serializable) operand -> operand + node.id;
    }

    static final class Node implements Serializable, Comparable<Node> {
        final int id;

        @Nullable
        Object next;

        Node(int id) {
            this.id = id;
        }

        @Override
        public int compareTo(Node other) {
            return Integer.compare(id, other.id);
        }

        @Override
        public String toString() {
            return "node " + id;
        }
    }

    private static final class AllTypesObject implements Serializable {
        private final boolean[] flags = {true};
        private boolean z = true;
        private byte b = -1;
        private char c = '\uffff';
        private short s = -2;
        private int i = Integer.MIN_VALUE;
        private int second = 2;
        private long j = Long.MAX_VALUE;
        private volatile float f = -0f;
        private double d = Double.MIN_VALUE;
        private String text = "ab".repeat(2);
        private String same = text;
        private Integer boxed = 1000;
        private @Nullable Long absent = null;
        private Number number = 1.5;
        private Sign sign = Sign.MINUS;
        private Map<String, List<Integer>> nested = new HashMap<>(Map.of("a", new ArrayList<>(List.of(1))));
    }

    private enum Sign {
        PLUS,
        MINUS {
            @Override
            public String toString() {
                return "-";
            }
        }
    }

    private static class WithInitializers implements Serializable {
        transient int skipped = 7;
        int kept = 8;

        final class Inner implements Serializable {
            int outer() {
                return kept;
            }
        }
    }

    @SuppressWarnings("HidingField")
    private static final class FieldHider extends WithInitializers {
        int kept = 9;
    }

    static class Base {
        int baseField = 1;
    }

    private static final class Derived extends Base implements Serializable {
        int derivedField = 2;
    }

    private static final class HeapPolluted implements Serializable {
        @SuppressWarnings("unchecked")
        final List<String> names = (List<String>) (List<?>) list("a", 1);
    }

    private static final class NamedMap extends HashMap<String, Integer> {
        final String name = "ab".repeat(2);
    }

    private static final class CountingList extends ArrayList<Object> {
        int added;

        @Override
        public boolean add(Object element) {
            added++;
            return super.add(element);
        }
    }

    private static final class Money extends BigDecimal {
        final String currency = "nok".toUpperCase(Locale.ROOT);

        Money(String amount) {
            super(amount);
        }
    }

    private record AllTypesRecord(
            boolean z, byte b, char c, short s, int i, long j, float f, double d, String text, List<Object> list)
            implements Serializable {}

    record Box(@Nullable Object content) implements Serializable {}

    private record EmptyRecord() implements Serializable {}

    private record IncrementingRecord(int step) implements Serializable {
        IncrementingRecord {
            step++;
        }

        @Override
        public int step() {
            return -step;
        }
    }

    private record ResolvingRecord(int step) implements Serializable {
        private Object readResolve() {
            return new ResolvingRecord(step + 1);
        }
    }

    static final class CustomSerialized implements Serializable {
        @Nullable
        Object content;

        transient String extra = "";

        CustomSerialized(@Nullable Object content) {
            this.content = content;
        }

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.defaultWriteObject();
            out.writeUTF("written");
            // A hook may flush, which must not make the serializer reset its reference table.
            out.flush();
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            extra = in.readUTF() + " and read";
        }
    }

    private static final class Singleton implements Serializable {
        static final Singleton INSTANCE = new Singleton();

        private Object readResolve() {
            return INSTANCE;
        }
    }

    private static class WithWriteReplace implements Serializable {
        final int amount;

        WithWriteReplace(int amount) {
            this.amount = amount;
        }

        Object writeReplace() {
            return new Node(amount);
        }
    }

    private static final class ReplacedByNull implements Serializable {
        private @Nullable Object writeReplace() {
            return null;
        }
    }

    static final class ExternalizableValue implements Externalizable {
        @Nullable
        Object content;

        public ExternalizableValue() {}

        @Override
        public void writeExternal(ObjectOutput out) throws IOException {
            out.write(new byte[20_000]);
            out.writeObject(content);
        }

        @Override
        public void readExternal(ObjectInput in) throws IOException, ClassNotFoundException {
            in.readFully(new byte[20_000]);
            content = in.readObject();
        }
    }

    private static final class WithPersistentFields implements Serializable {
        private static final ObjectStreamField[] serialPersistentFields = {new ObjectStreamField("listed", int.class)};

        int listed = 1;
        int actual = 2;
    }

    private static final class UnsharedWriter implements Serializable {
        transient Object content;

        UnsharedWriter(Object content) {
            this.content = content;
        }

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.writeUnshared(content);
            out.writeObject(content);
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            content = list(in.readUnshared(), in.readObject());
        }
    }

    private static final class ReadsToEnd implements Serializable {
        transient String remainingData = "";

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.writeBytes("three");
        }

        private void readObject(ObjectInputStream in) throws IOException {
            remainingData = new String(in.readAllBytes(), UTF_8);
        }
    }

    private static final class WithValidation implements Serializable {
        final List<?> owner;
        transient int observedSize;

        WithValidation(List<?> owner) {
            this.owner = owner;
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.registerValidation(
                    () -> observedSize =
                            (int) owner.stream().filter(Objects::nonNull).count(),
                    0);
            in.defaultReadObject();
        }
    }

    private static final class MethodNameHandler implements InvocationHandler, Serializable {
        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) {
            return method.getName();
        }
    }
}
