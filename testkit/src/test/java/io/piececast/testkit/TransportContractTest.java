package io.piececast.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.piececast.spi.PluginContext;
import io.piececast.spi.Transport;
import io.piececast.spi.TransportProvider;
import io.piececast.testkit.FlawedTransport.TransportFlaw;
import java.lang.reflect.InvocationTargetException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the suite on a correct transport, and shows that each flaw fails the test that should detect it. */
class TransportContractTest extends TransportContract {
    private TransportFlaw flaw = TransportFlaw.NONE;

    @Override
    protected TransportProvider provider() {
        Map<InetSocketAddress, FlawedTransport.FlawedListener> network = new ConcurrentHashMap<>();
        return new TransportProvider() {
            @Override
            public String name() {
                return "flawed";
            }

            @Override
            public Transport create(PluginContext context) {
                return new FlawedTransport(flaw, network);
            }
        };
    }

    @Override
    protected Duration timeout() {
        boolean isDetectedByTimeout = Set.of(
                        TransportFlaw.DROPS_A_FRAME,
                        TransportFlaw.LEAKS_LEASES,
                        TransportFlaw.OMITS_ON_WRITABLE,
                        TransportFlaw.LEAKS_A_THREAD)
                .contains(flaw);
        return isDetectedByTimeout ? Duration.ofSeconds(2) : super.timeout();
    }

    @ParameterizedTest
    @CsvSource({
        "DROPS_A_FRAME, eachSendingThreadKeepsItsOrder, Timed out",
        "REPEATS_A_FRAME, framesOfEveryLayoutArriveIntactAndInOrderInBothDirections, frame",
        "IGNORES_THE_POSITION, framesOfEveryLayoutArriveIntactAndInOrderInBothDirections, wrong byte",
        "READS_A_CLOSED_LEASE, aLeaseIsClosedOnceItIsWritten, wrong byte",
        "LEAKS_LEASES, closingATransportReleasesUndeliverableFrames, leases left open",
        "CLOSES_LEASES_ON_THE_CALLER, aLeaseIsClosedOnceItIsWritten, on the thread that called",
        "CLOSES_A_REJECTED_LEASE, closingDeliversQueuedFramesAndNotifiesBothEnds, rejected frame",
        "NO_BACK_PRESSURE, aSlowReceiverCausesBackPressureAndLosesNoFrame, no back pressure",
        "OMITS_ON_WRITABLE, aSlowReceiverCausesBackPressureAndLosesNoFrame, onWritable",
        "CACHES_THE_FRAME_LIMIT, theFrameLimitIsQueriedBeforeEachFrame, Expected 2 frames",
        "CALLS_ON_CLOSE_TWICE, closingDeliversQueuedFramesAndNotifiesBothEnds, after onClose",
        "HIDES_THE_CAUSE, aHandlerThatThrowsEndsOnlyItsOwnConnection, thrown by the test",
        "WRONG_CONNECT_EXCEPTION, connectingToAClosedPortFails, ConnectException",
        "BINDS_AN_ADDRESS_TWICE, aBoundAddressIsRejectedUntilItsTransportCloses, throwable",
        "LEAKS_A_THREAD, bothEndsReportTheirAddresses, outlived"
    })
    void eachFlawIsDetected(TransportFlaw flaw, String testName, String expectedMessage) {
        TransportContractTest suite = new TransportContractTest();
        suite.flaw = flaw;
        Throwable testFailure =
                catchThrowable(() -> TransportContract.class.getMethod(testName).invoke(suite));
        Throwable cleanupFailure = catchThrowable(suite::closeAndCheckForLeaks);
        assertThat(testFailure instanceof InvocationTargetException e ? e.getCause() : cleanupFailure)
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining(expectedMessage);
    }
}
