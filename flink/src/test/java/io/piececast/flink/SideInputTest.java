package io.piececast.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piececast.BroadcastManager;
import io.piececast.Feed;
import io.piececast.InvalidTokenException;
import java.io.IOException;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SideInputTest {
    private final BroadcastManager manager = BroadcastManager.open();
    private final Feed<String> feed = manager.feed("rules");

    @AfterEach
    void close() {
        manager.close();
    }

    @Test
    void serializedFormIsSmallAndToStringOmitsTheToken() throws IOException {
        SideInput<Integer> input = SideInput.<String>of("rules", feed.token()).withSetUp("length", String::length);
        assertThat(input).hasToString("SideInput(rules)");
        assertThat(InstantiationUtil.serializeObject(input).length).isLessThan(2048);
    }

    @Test
    void invalidArgumentsAreRejectedAtTheClient() {
        String token = feed.token();
        assertThatThrownBy(() -> SideInput.named(token))
                .hasMessageContaining("SideInput.of(name, token)")
                .hasMessageNotContaining(token);
        assertThatThrownBy(() -> SideInput.of(token, "rules")).hasMessageNotContaining(token);
        assertThatThrownBy(() -> SideInput.named("a.b")).hasMessageContaining("letters, digits");
        assertThatThrownBy(() -> SideInput.of("rules", manager.broadcast(1).token()))
                .isInstanceOf(InvalidTokenException.class)
                .hasMessageContaining("follows a feed");
        assertThatThrownBy(() -> SideInput.named("rules").withSetUp("a", x -> x).withSetUp("b", x -> x))
                .hasMessageContaining("'a' already");
    }

    @Test
    void valueBeforeOpenReportsTheMissingCall() {
        assertThatThrownBy(SideInput.named("rules")::value).hasMessageContaining("open(getRuntimeContext())");
    }
}
