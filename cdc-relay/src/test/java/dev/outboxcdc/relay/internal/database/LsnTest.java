package dev.outboxcdc.relay.internal.database;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.HexFormat;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class LsnTest {

    @Property(seed = "1")
    void whatIsWrittenIsReadBackInEitherCase(@ForAll long lsn) {
        assertThat(Lsn.parse(Lsn.format(lsn))).hasValue(lsn);
        assertThat(Lsn.parse(Lsn.format(lsn).toLowerCase(Locale.ROOT))).hasValue(lsn);
    }

    @Property(seed = "2", tries = 10_000)
    void anyTextIsTwoHalvesOf32BitsOrNoOffset(@ForAll("nearMisses") String text) {
        String[] halves = text.split("/", -1);
        boolean legal = halves.length == 2
                && Stream.of(halves)
                        .allMatch(half -> !half.isEmpty()
                                && half.length() <= 8
                                && half.chars().allMatch(HexFormat::isHexDigit));

        assertThat(Lsn.parse(text))
                .isEqualTo(
                        legal
                                ? OptionalLong.of(new BigInteger(halves[0], 16)
                                        .shiftLeft(32)
                                        .add(new BigInteger(halves[1], 16))
                                        .longValue())
                                : OptionalLong.empty());
    }

    @Provide
    Arbitrary<String> nearMisses() {
        return Arbitraries.of("0", "16B", "ffff", "0/", "/", "/8", "-", "+", " ", "\n", "g", "٣")
                .list()
                .ofMaxSize(6)
                .map(parts -> String.join("", parts));
    }
}
