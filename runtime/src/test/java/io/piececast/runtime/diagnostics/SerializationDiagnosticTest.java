package io.piececast.runtime.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;

import io.piececast.NonBroadcastable;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.net.Socket;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.avro.generic.StubRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SerializationDiagnosticTest {
    interface UserTask extends Serializable {
        Object run();
    }

    record Wrapper(Object content) implements Serializable {}

    static final class ListNode implements Serializable {
        Object next;
        transient Object ignored = new Object();
    }

    /** Is replaced with a new object each time that it is written. */
    static final class Proxied implements Serializable {
        Object next;

        private Object writeReplace() {
            return new Wrapper(next);
        }
    }

    static final class FailingWriter implements Serializable {
        private void writeObject(ObjectOutputStream out) throws IOException {
            throw new NotSerializableException("on purpose");
        }
    }

    final class InnerClassValue implements Serializable {
        int getOwnerField() {
            return field;
        }
    }

    private int field = 1;

    private static String diagnose(Object root) {
        return SerializationDiagnostic.describe(root).orElseThrow();
    }

    @Test
    void anAvroRecordGetsAdviceThatItsUserCanFollow() {
        assertThat(diagnose(new Wrapper(new StubRecord())))
                .contains("GenericDatumWriter")
                .doesNotContain("implement Serializable");
    }

    @Test
    void findsNothingInSerializableValues() {
        ListNode cycle = new ListNode();
        cycle.next = cycle;
        Proxied proxied = new Proxied();
        proxied.next = proxied;
        for (Object value :
                Arrays.asList(null, "a", 1, new int[1], String.class, cycle, proxied, Map.of(1, List.of()))) {
            assertThat(SerializationDiagnostic.describe(value)).isEmpty();
        }
    }

    @Test
    void namesFieldsIndexesAndKeys() {
        Object inner = Collections.unmodifiableMap(new TreeMap<>(Map.of(7, new Object[] {null, new Thread()})));
        assertThat(diagnose(new Wrapper(Map.of("Oslo", List.of("a", "b", inner)))))
                .startsWith("java.lang.Thread is not serializable")
                .containsSubsequence(
                        "SerializationDiagnosticTest$Wrapper\n",
                        "-> field content",
                        "-> value at key \"Oslo\"",
                        "-> element [2]",
                        "-> value at key 7",
                        "-> element [1] (java.lang.Thread)",
                        "Threads and their work");
    }

    @Test
    void inspectsJdkClassesAndProxies() {
        Proxied proxied = new Proxied();
        proxied.next = new AtomicReference<>(new HashSet<>(Set.of(Optional.of(1))));
        assertThat(diagnose(proxied))
                .containsSubsequence("field next", "its content", "an element (java.util.Optional)", "or null");
    }

    @Test
    void startsAtTheLambdasLineAndNamesItsVariables() {
        long twoSlotLocal = System.nanoTime();
        Stream<Integer> numbers = Stream.of(1);
        int line = new Throwable().getStackTrace()[0].getLineNumber();
        UserTask inner = () -> twoSlotLocal + numbers.count();
        UserTask outer = () -> List.of(inner.run());
        assertThat(diagnose(outer))
                .containsSubsequence(
                        "SerializationDiagnosticTest.startsAtTheLambdasLineAndNamesItsVariables(SerializationDiagnosticTest.java:"
                                + (line + 2) + ")",
                        "captured variable inner (lambda at",
                        "SerializationDiagnosticTest.java:" + (line + 1),
                        "captured variable numbers",
                        "toList()");
    }

    @Test
    void advisesOnEachKindOfOwnerCapture() {
        assertThat(diagnose((UserTask) () -> field)).contains("captured this", "local variable");
        assertThat(diagnose(new InnerClassValue())).contains("its enclosing instance", "static nested class");
        assertThat(diagnose((UserTask) System.out::checkError)).contains("PrintStream::checkError", "its receiver");
    }

    @Test
    void advisesOnTheType() throws IOException {
        NonBroadcastable nonBroadcastable = () -> "Send something else.";
        assertThat(diagnose(new Wrapper(nonBroadcastable))).endsWith("Send something else.");
        assertThat(diagnose((Runnable) () -> {})).contains("a lambda in", "& Serializable");
        assertThat(diagnose(new HashMap<>().keySet())).contains("Copy it first").doesNotContain("reached");
        try (Socket socket = new Socket()) {
            assertThat(diagnose(new Wrapper(socket))).contains("open it where it is used", "transient");
        }
    }

    @Test
    void reportsAnObjectWhoseWriteObjectFails() {
        assertThat(diagnose(new Wrapper(List.of(new FailingWriter()))))
                .contains("FailingWriter failed", "on purpose", "field content");
    }

    @Test
    void aDeepPathNeedsNoStackAndGivesAShortMessage() {
        Object head = new Object();
        for (int i = 0; i < 100_000; i++) {
            head = new Wrapper(head);
        }
        assertThat(diagnose(head))
                .contains("99985 more steps", "(java.lang.Object)")
                .hasSizeLessThan(2000);
    }

    @Test
    @Tag("heavy")
    void searchesAMapOfTwoMillionEntries() {
        Map<String, Object> map = new LinkedHashMap<>();
        for (int i = 0; i < 2_000_000; i++) {
            map.put("key" + i, new Wrapper("value" + i));
        }
        map.put("k".repeat(10_000), new Wrapper(new Object()));
        assertThat(diagnose(map)).contains("value at key \"kkk").hasSizeLessThan(1000);
    }

    @Test
    void largestReferenceFollowsTheLargestCapture() {
        Wrapper small = new Wrapper(new byte[100]);
        Wrapper large = new Wrapper(new byte[100_000]);
        LargestReference result = LargestReference.of((UserTask) () -> List.of(small, large));
        assertThat(result.path()).containsSubsequence("lambda at", "captured variable large", "field content (byte[])");
        assertThat(result.size()).isBetween(100_000L, 100_100L);
    }
}
