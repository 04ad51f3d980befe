CREATE TABLE orders (
  id              uuid        PRIMARY KEY DEFAULT gen_random_uuid(),
  idempotency_key text        NOT NULL UNIQUE,
  sku             text        NOT NULL,
  quantity        integer     NOT NULL CHECK (quantity > 0),
  status          text        NOT NULL DEFAULT 'PENDING',
  reason          text,       -- why the warehouse rejected it
  placed_at       timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX orders_latest ON orders (placed_at);
CREATE INDEX orders_pending ON orders (placed_at) WHERE status = 'PENDING';

CREATE TABLE timeline (
  order_id uuid        REFERENCES orders,
  step     text,
  at       timestamptz NOT NULL DEFAULT clock_timestamp(),
  PRIMARY KEY (order_id, step)
);

-- The memory of the stand-in for a mail provider.
CREATE TABLE sent_mail (
  idempotency_key text PRIMARY KEY
);
