package io.piececast.testkit;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.spi.SerializerProvider;
import io.piececast.testkit.FlawedSerializer.SerializerFlaw;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Shows that each flaw fails the test or the sample that should detect it. */
class SerializerContractTest {
    private SerializerContract suite;

    @AfterEach
    void close() {
        suite.closeManager();
        suite.closePlugins();
    }

    @ParameterizedTest
    @CsvSource({
        "DROPS_ACCESS_ORDER, an access-ordered map, differs from the JDK's",
        "DROPS_PROPERTIES_DEFAULTS, Properties with defaults, copy of Properties",
        "LOSES_THE_OFFSET, the later time in a daylight saving overlap, differs from the JDK's",
        "COPIES_SHARED_ROWS, a row that occurs twice, shared reference",
        "MERGES_EQUAL_STRINGS, equal strings that are not the same, shared reference",
        "CHANGES_A_LISTS_CLASS, concurrent collections, CopyOnWriteArrayList",
        "REJECTS_RECORDS, a record, must not be rejected",
        "REJECTS_WITHOUT_DETAILS, a bit set, must name a class and an alternative"
    })
    void theCorpusDetectsEachFlaw(SerializerFlaw flaw, String sample, String expectedMessage) {
        DynamicTest test = createSuite(flaw)
                .eachCopyMatchesTheJdksOrTheValueIsRejected()
                .filter(candidate -> candidate.getDisplayName().equals(sample))
                .findAny()
                .orElseThrow();
        assertThatThrownBy(test.getExecutable()::execute)
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining(expectedMessage);
    }

    @ParameterizedTest
    @CsvSource({
        "SKIPS_WHAT_IS_NOT_SERIALIZABLE, nonSerializableObjectsAreRejected, writing a",
        "BYPASSES_A_HANDLES_HOOK, aHandlesWriteObjectRunsSoThatTheOuterValueKeepsItAlive, writeObject must run",
        "IGNORES_THE_LOADER, classesComeFromTheGivenLoader, the loader of",
        "HIDES_A_MISSING_CLASS, aMissingClassIsNamed, JobValue",
        "RETAINS_LOADERS, fiftyJobLoadersAreAllCollected, reference to a class loader",
        "RETAINS_VALUES, noValueIsRetained, reference to a value",
        "IGNORES_THE_FILTER, theFilterChecksLibraryClassesAndSuperclasses, reading under",
        "FILTERS_AFTERWARDS, aRejectedClassIsNamedAndNeverInstantiated, was instantiated",
        "IGNORES_THE_FILTERS_LIMITS, theFiltersLimitsApply, maxarray",
        "IGNORES_TRUNCATION, aTruncatedStreamFails, throwable",
        "WRAPS_FAILURES, streamExceptionsPropagate, a stream's failure",
        "CLOSES_THE_STREAM, streamsAreLeftOpenAndShortReadsAreHandled, was closed"
    })
    void aTestDetectsEachFlaw(SerializerFlaw flaw, String testName, String expectedMessage) {
        assertThatThrownBy(() -> SerializerContract.class.getMethod(testName).invoke(createSuite(flaw)))
                .cause()
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining(expectedMessage);
    }

    @Test
    void aNonReentrantSerializerIsDetected() {
        assertThatThrownBy(createSuite(SerializerFlaw.SHARES_A_BUFFER)::theSerializerIsReentrant)
                .isInstanceOfAny(AssertionError.class, IOException.class);
    }

    private SerializerContract createSuite(SerializerFlaw flaw) {
        suite = new SerializerContract() {
            @Override
            protected SerializerProvider provider() {
                return new FlawedSerializer(flaw);
            }
        };
        return suite;
    }
}
