package io.piececast.benchmarks;

import java.io.Serializable;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The values that most cases broadcast. */
public enum Payloads implements Payload {
    KIB_1(1 << 10),
    MIB_32(32 << 20),
    MIB_128(128 << 20),
    MIB_256(256 << 20),
    STRINGS(2_000_000),
    POJOS(1_000_000);

    private static final int PROBE_COUNT = 16;
    private static final List<String> COUNTRIES = List.of("US", "DE", "FR", "BR", "IN", "JP", "GB", "NG");
    private static final List<String> TIERS = List.of("free", "basic", "premium", "enterprise");

    /** A plain class and not a record, as in most code that Spark runs. */
    public static final class Customer implements Serializable {
        private static final long serialVersionUID = 1;

        long id;
        int age;
        double score;
        boolean active;
        String name = "";

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Customer that && getFields().equals(that.getFields());
        }

        /** Allocates nothing: an untimed collection would shrink the young generation for the next repeat. */
        @Override
        public int hashCode() {
            int numbers = 31 * (31 * Long.hashCode(id) + age) + Double.hashCode(score);
            return 31 * (31 * numbers + Boolean.hashCode(active)) + name.hashCode();
        }

        private List<Object> getFields() {
            return List.of(id, age, score, active, name);
        }
    }

    /** Bytes, or entries of a map. */
    public final int size;

    Payloads(int size) {
        this.size = size;
    }

    @Override
    public Object build() {
        SplittableRandom random = new SplittableRandom(1);
        if (this != STRINGS && this != POJOS) {
            byte[] bytes = new byte[size];
            random.nextBytes(bytes);
            return bytes;
        }
        Map<Object, Object> map = new HashMap<>();
        for (int i = 0; i < size; i++) {
            map.put(getKey(i), this == STRINGS ? createText(random) : createCustomer(i, random));
        }
        return map;
    }

    @Override
    public long probe(Object value) {
        long digest = value instanceof byte[] bytes ? bytes.length : ((Map<?, ?>) value).size();
        for (long probe = 0; probe < PROBE_COUNT; probe++) {
            int i = (int) ((size - 1) * probe / (PROBE_COUNT - 1));
            Object entry = value instanceof byte[] bytes ? bytes[i] : ((Map<?, ?>) value).get(getKey(i));
            digest = digest * 1_000_003 + Objects.hashCode(entry);
        }
        return digest;
    }

    @Override
    public long checksum(Object value) {
        if (value instanceof byte[] bytes) {
            CRC32C crc = new CRC32C();
            crc.update(bytes);
            return crc.getValue();
        }
        return value.hashCode();
    }

    /** Returns the key of a map's i-th entry. */
    public Object getKey(int i) {
        return this == STRINGS ? "user:" + (1_000_000_000L + 7L * i) : Long.valueOf(7L * i);
    }

    /** Creates a value of {@link #STRINGS}. */
    public static String createText(SplittableRandom random) {
        return COUNTRIES.get(random.nextInt(COUNTRIES.size())) + "|" + TIERS.get(random.nextInt(TIERS.size())) + "|"
                + HexFormat.of().toHexDigits(random.nextLong());
    }

    /** Creates the i-th value of {@link #POJOS}. */
    public static Customer createCustomer(int i, SplittableRandom random) {
        Customer customer = new Customer();
        customer.id = 7L * i;
        customer.age = random.nextInt(18, 82);
        customer.score = random.nextDouble();
        customer.active = random.nextBoolean();
        customer.name = "name-" + HexFormat.of().toHexDigits(random.nextInt());
        return customer;
    }
}
