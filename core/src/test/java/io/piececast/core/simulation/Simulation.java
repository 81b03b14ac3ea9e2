package io.piececast.core.simulation;

import com.google.common.base.Throwables;
import io.piececast.config.Units;
import io.piececast.core.swarm.policy.PieceSizePolicy;
import java.util.List;
import java.util.Locale;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The simulation's command line: {@code seeds COUNT [FIRST]}, or {@code rates SIZE RECEIVERS... [TROUBLE]}. */
public final class Simulation {
    private static final String USAGE = "Usage: seeds COUNT [FIRST] | rates SIZE RECEIVERS... [frozen|slow|staggered]";

    private Simulation() {}

    /**
     * Runs one seed of random faults. The same seed always gives the same run.
     *
     * @return a fingerprint of every frame that was delivered, and when
     * @throws AssertionError naming the seed and the invariant that was violated
     */
    public static long runSeed(long seed) {
        try {
            return FaultRun.run(seed);
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("Seed " + seed + ": " + e, e);
        }
    }

    /** Exits with 1 if a seed fails, and with 2 if the arguments are wrong. */
    public static void main(String[] args) {
        Logger.getLogger("").setLevel(Level.SEVERE);
        try {
            if (args.length >= 2 && args[0].equals("seeds")) {
                System.exit(seeds(Long.parseLong(args[1]), args.length > 2 ? Long.parseLong(args[2]) : 0) ? 0 : 1);
            } else if (args.length >= 3 && args[0].equals("rates")) {
                rates(Units.parseSize(args[1]), List.of(args).subList(2, args.length));
                return;
            }
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage());
        }
        System.err.println(USAGE);
        System.exit(2);
    }

    private static boolean seeds(long count, long first) {
        long failed = 0;
        for (long seed = first; seed < first + count; seed++) {
            try {
                runSeed(seed);
            } catch (AssertionError e) {
                failed++;
                System.out.println(count == 1 ? Throwables.getStackTraceAsString(e) : e.getMessage());
            }
        }
        System.out.println((count - failed) + " passed, " + failed + " failed");
        return failed == 0;
    }

    private static void rates(long size, List<String> arguments) {
        String last = arguments.get(arguments.size() - 1).toUpperCase(Locale.ROOT);
        boolean hasFault = !last.matches("\\d+");
        RateRun.Fault fault = hasFault ? RateRun.Fault.valueOf(last) : RateRun.Fault.NONE;
        for (String receivers : arguments.subList(0, arguments.size() - (hasFault ? 1 : 0))) {
            int receiverCount = Integer.parseInt(receivers);
            printRate("first", size, receiverCount, PieceSizePolicy.INITIAL, fault);
            printRate("warm", size, receiverCount, RateRun.createWarmPolicy(receiverCount), fault);
        }
    }

    private static void printRate(
            String phase, long size, int receiverCount, PieceSizePolicy pieceSizes, RateRun.Fault fault) {
        RateRun.Result result = RateRun.run(receiverCount, size, pieceSizes, fault, 1);
        System.out.printf(
                Locale.ROOT,
                "simulated, %s, %s to %d receivers: %.3f x the floor (target 1.15),"
                        + " %.3f copies from the origin (target 1.1),"
                        + " control traffic at the origin %.2f%% of the value%n",
                phase,
                Units.formatSize(size),
                receiverCount,
                result.overFloor(),
                result.copies(),
                100 * result.controlShare());
    }
}
