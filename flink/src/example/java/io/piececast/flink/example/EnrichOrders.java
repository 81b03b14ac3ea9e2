package io.piececast.flink.example;

import io.piececast.flink.SideInput;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Adds a country to each order, from a directory that may be edited while the job runs. The directory holds
 * {@code countries.properties}, with lines such as {@code Oslo=Norway}. docs/flink.md has the commands.
 */
public final class EnrichOrders {
    private static final List<String> CITIES = List.of("Oslo", "Lima", "Pune");

    private EnrichOrders() {}

    public static void main(String[] args) throws Exception {
        StreamExecutionEnvironment flink = StreamExecutionEnvironment.getExecutionEnvironment();
        DataGeneratorSource<String> orders = new DataGeneratorSource<>(
                number -> CITIES.get((int) (number % CITIES.size())),
                Long.MAX_VALUE,
                RateLimiterStrategy.perSecond(10),
                Types.STRING);
        flink.fromSource(orders, WatermarkStrategy.noWatermarks(), "orders")
                .map(new AddCountry())
                .print();
        flink.execute("Enrich orders");
    }

    static final class AddCountry extends RichMapFunction<String, String> {
        private static final long serialVersionUID = 1;

        private final SideInput<Properties> countries =
                SideInput.<Path>named("reference").withSetUp("countries", AddCountry::parse);

        @Override
        public void open(OpenContext context) {
            countries.open(getRuntimeContext());
        }

        @Override
        public String map(String city) {
            return "An order from " + city + ", " + countries.value().getProperty(city, "unknown");
        }

        /** Runs once for each version in a TaskManager. If it throws, the job goes on with the version before. */
        private static Properties parse(Path directory) throws IOException {
            String text = Files.readString(directory.resolve("countries.properties"));
            Properties countries = new Properties();
            countries.load(new StringReader(text.replace("\uFEFF", "")));
            return countries;
        }
    }
}
