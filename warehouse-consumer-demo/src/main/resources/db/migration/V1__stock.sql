CREATE TABLE stock (
  sku       text    PRIMARY KEY,
  available integer NOT NULL CHECK (available >= 0)
);

-- What each order has taken, so that a cancellation gives back just that.
CREATE TABLE reservations (
  order_id uuid    PRIMARY KEY,
  sku      text    NOT NULL REFERENCES stock,
  quantity integer NOT NULL CHECK (quantity > 0)
);

INSERT INTO stock VALUES ('widget', 50000), ('gadget', 1000), ('gizmo', 5);
