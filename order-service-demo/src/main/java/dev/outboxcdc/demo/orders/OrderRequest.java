package dev.outboxcdc.demo.orders;

import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.javalin.http.BadRequestResponse;
import java.io.IOException;
import java.util.regex.Pattern;

/** The checked body of {@code POST /orders}. */
record OrderRequest(String sku, int quantity) {
    private static final Pattern SKU = Pattern.compile("[A-Za-z0-9._-]{1,64}");
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    static OrderRequest parse(byte[] body) {
        JsonNode json = readJson(body);
        JsonNode sku = json.path("sku");
        if (!sku.isTextual() || !SKU.matcher(sku.textValue()).matches()) {
            throw new BadRequestResponse("sku must be a string of 1 to 64 letters, digits, '.', '_' or '-'");
        }
        JsonNode quantity = json.path("quantity");
        if (!quantity.isInt() || quantity.intValue() < 1) {
            throw new BadRequestResponse("quantity must be a whole number from 1 to " + Integer.MAX_VALUE);
        }
        return new OrderRequest(sku.textValue(), quantity.intValue());
    }

    boolean matches(Order order) {
        return sku.equals(order.sku()) && quantity == order.quantity();
    }

    private static JsonNode readJson(byte[] body) {
        try {
            return JSON.readTree(body);
        } catch (IOException e) {
            throw new BadRequestResponse("The body must be one JSON object with one sku and one quantity");
        }
    }
}
