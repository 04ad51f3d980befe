package com.example.shop;

import java.util.UUID;

record OrderPlaced(UUID orderId, String item, int quantity) {}
