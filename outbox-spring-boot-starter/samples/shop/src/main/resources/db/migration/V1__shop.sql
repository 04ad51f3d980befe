CREATE TABLE orders (id uuid PRIMARY KEY, item text NOT NULL, quantity integer NOT NULL CHECK (quantity > 0));

CREATE TABLE reservation (order_id uuid PRIMARY KEY, reserved_at timestamptz NOT NULL);

CREATE TABLE stock (item text PRIMARY KEY, available integer NOT NULL CHECK (available >= 0));
INSERT INTO stock VALUES ('tea', 1000);
