-- Creates or repairs the publication that the relay streams: the inserts into the events table, and nothing else.
-- It needs CREATE on the database and ownership of the table. Poll mode does without it.
-- A publication that is right is left untouched, because the relay answers any change with a refill.

DO $$
DECLARE
  existing pg_publication;
  tables regclass[];
BEGIN
  SELECT * INTO existing FROM pg_publication WHERE pubname = 'outbox';
  IF NOT FOUND THEN
    CREATE PUBLICATION outbox FOR TABLE outbox.events WITH (publish = 'insert');
    RETURN;
  END IF;

  SELECT array_agg(c.oid) INTO tables
  FROM pg_publication_tables t
  JOIN pg_namespace n ON n.nspname = t.schemaname
  JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = t.tablename
  WHERE t.pubname = existing.pubname;
  IF existing.puballtables OR 'outbox.events'::regclass <> ALL (tables) THEN
    RAISE duplicate_object USING
      MESSAGE = format('The publication %I publishes other tables, so something else may depend on it', existing.pubname),
      HINT = 'Drop or rename it, or give this outbox another schema name.';
  END IF;

  -- Row filters and column lists are read through JSON because PostgreSQL 14 has no such columns.
  IF tables IS DISTINCT FROM ARRAY['outbox.events'::regclass] OR NOT EXISTS (
      SELECT FROM pg_publication_rel r
      WHERE r.prpubid = existing.oid AND to_jsonb(r) ->> 'prqual' IS NULL AND to_jsonb(r) ->> 'prattrs' IS NULL) THEN
    ALTER PUBLICATION outbox SET TABLE outbox.events;
  END IF;
  IF NOT existing.pubinsert OR existing.pubupdate OR existing.pubdelete OR existing.pubtruncate THEN
    ALTER PUBLICATION outbox SET (publish = 'insert');
  END IF;
END $$;
