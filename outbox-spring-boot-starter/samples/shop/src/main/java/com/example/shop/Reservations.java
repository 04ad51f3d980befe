package com.example.shop;

import java.util.UUID;
import org.springframework.data.jpa.repository.JpaRepository;

interface Reservations extends JpaRepository<Reservation, UUID> {}
