-- Text cannot hold NUL, so in `owner` and `name` U+0000 to U+0002 are U+0002 and one of U+0002 to U+0004.
-- An index cannot hold a very long key, so what does not fit is in `rest`, which is otherwise empty.
CREATE TABLE botmesh_records (
    seq     bigint NOT NULL,
    version bigint NOT NULL,
    due     bigint,                      -- milliseconds since the Unix epoch
    bot     text   COLLATE "C" NOT NULL,
    kind    text   COLLATE "C" NOT NULL,
    owner   text   COLLATE "C" NOT NULL, -- transport/account/id of a chat or a user; empty for the bot itself
    name    text   COLLATE "C" NOT NULL,
    rest    bytea  NOT NULL,
    digest  bytea  NOT NULL,             -- of `rest`
    body    text   NOT NULL,             -- JSON, but not always JSON that jsonb accepts
    -- With the owner first, most comparisons end at one column, and a chat's keys share a page.
    PRIMARY KEY (owner, kind, bot, seq, name, digest)
-- Heads, inboxes and outboxes churn at a rate that has nothing to do with how long the transcripts are.
) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 5000);

CREATE INDEX botmesh_records_due ON botmesh_records (bot, kind, due, owner, seq, name)
WHERE due IS NOT NULL;

CREATE INDEX botmesh_records_chats ON botmesh_records (bot, owner) WHERE kind = 'chat';

-- The default compression takes seconds over a large upload, and other writes wait behind it.
DO $$
BEGIN
    EXECUTE 'ALTER TABLE botmesh_records ALTER body SET COMPRESSION lz4';
EXCEPTION WHEN syntax_error OR feature_not_supported THEN
    -- Before version 14, or built without it.
END $$;

-- Text and bytes come to the functions below in base64.
CREATE FUNCTION botmesh_bytes(encoded text) RETURNS bytea LANGUAGE sql IMMUTABLE
AS $$ SELECT decode(encoded, 'base64') $$;

CREATE FUNCTION botmesh_text(encoded text) RETURNS text LANGUAGE sql STABLE
AS $$ SELECT convert_from(decode(encoded, 'base64'), 'UTF8') $$;

-- Each text of a list ends in U+0001. Decoding them all at once costs far less than one by one.
CREATE FUNCTION botmesh_texts(encoded text) RETURNS text[] LANGUAGE sql STABLE
AS $$ SELECT string_to_array(botmesh_text(encoded), chr(1)) $$;

CREATE FUNCTION botmesh_slice(bytes bytea, start int, next int) RETURNS text LANGUAGE sql STABLE
AS $$ SELECT convert_from(substr(bytes, start + 1, next - start), 'UTF8') $$;

-- The planner puts this into each query that calls it. An empty `rest` is given as null.
CREATE FUNCTION botmesh_find(_bot text, _kind text, _owner text, _seq bigint, _name text, _rest text)
RETURNS TABLE (id tid, version bigint, due bigint, body text) LANGUAGE sql STABLE AS $$
    SELECT r.ctid, r.version, r.due, r.body FROM botmesh_records AS r
    WHERE (r.bot, r.kind, r.owner, r.seq, r.name, r.digest)
        = (_bot, _kind, _owner, _seq, _name, coalesce(sha256(botmesh_bytes(_rest)), ''))
    -- This keeps it one probe of the index for each key, whatever the statistics say.
    LIMIT 1
$$;

CREATE FUNCTION botmesh_get(
    _bot text, _kinds text[], _owners text, _seqs bigint[], _names text, _rests text[]
) RETURNS TABLE (item bigint, version bigint, due bigint, body text) LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT k.n - 1, r.version, r.due, r.body
    FROM unnest(_kinds, botmesh_texts(_owners), _seqs, botmesh_texts(_names), _rests)
            WITH ORDINALITY AS k (kind, owner, seq, name, rest, n),
        botmesh_find(_bot, k.kind, k.owner, k.seq, k.name, k.rest) AS r;
END $$;

-- `_shared` is how `rest` begins in all the owner's keys. The page starts beyond the key given.
CREATE FUNCTION botmesh_scan(
    _bot text, _kind text, _owner text, _seq bigint, _name text, _rest text,
    _shared text, _reverse boolean, _limit bigint
) RETURNS SETOF botmesh_records LANGUAGE plpgsql STABLE AS $$
DECLARE
    rest_ bytea := botmesh_bytes(_rest);
    shared_ bytea := botmesh_bytes(_shared);
BEGIN
    _owner := botmesh_text(_owner);
    _name := botmesh_text(_name);
    IF _reverse THEN
        RETURN QUERY SELECT * FROM botmesh_records
        WHERE (bot, kind, owner) = (_bot, _kind, _owner) AND substr(rest, 1, length(shared_)) = shared_
            AND (seq, name) <= (_seq, _name) AND (seq, name, rest) < (_seq, _name, rest_)
        ORDER BY seq DESC, name DESC, rest DESC LIMIT _limit;
    ELSE
        RETURN QUERY SELECT * FROM botmesh_records
        WHERE (bot, kind, owner) = (_bot, _kind, _owner) AND substr(rest, 1, length(shared_)) = shared_
            AND (seq, name) >= (_seq, _name) AND (seq, name, rest) > (_seq, _name, rest_)
        ORDER BY seq, name, rest LIMIT _limit;
    END IF;
END $$;

CREATE FUNCTION botmesh_due(
    _bot text, _kind text, _owner text, _seq bigint, _name text, _rest text,
    _due bigint, _until bigint, _limit bigint
) RETURNS TABLE (owner text, seq bigint, name text, rest bytea, version bigint, due bigint)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    _owner := botmesh_text(_owner);
    _name := botmesh_text(_name);
    RETURN QUERY SELECT r.owner, r.seq, r.name, r.rest, r.version, r.due FROM botmesh_records AS r
    WHERE (r.bot, r.kind) = (_bot, _kind) AND r.due <= _until
        AND (r.due, r.owner, r.seq, r.name) >= (_due, _owner, _seq, _name)
        AND (r.due, r.owner, r.seq, r.name, r.rest) > (_due, _owner, _seq, _name, botmesh_bytes(_rest))
    ORDER BY r.due, r.owner, r.seq, r.name, r.rest LIMIT _limit;
END $$;

-- The keys of the chats, above the key given.
CREATE FUNCTION botmesh_keys(
    _bot text, _kind text, _owner text, _seq bigint, _name text, _rest text, _limit bigint
) RETURNS TABLE (owner text, seq bigint, name text, rest bytea) LANGUAGE plpgsql STABLE AS $$
BEGIN
    _owner := botmesh_text(_owner);
    _name := botmesh_text(_name);
    RETURN QUERY SELECT r.owner, r.seq, r.name, r.rest FROM botmesh_records AS r
    -- Given `bot = _bot`, the primary key would be in order too, and a scan of it passes every transcript.
    WHERE r.kind = 'chat' AND (r.bot, r.owner) >= (_bot, _owner) AND r.bot <= _bot
        AND (r.owner, r.seq, r.name, r.rest) > (_owner, _seq, _name, botmesh_bytes(_rest))
    ORDER BY r.bot, r.owner, r.seq, r.name, r.rest LIMIT _limit;
END $$;

-- Begins a write: takes its locks in the order given, and sees to it that its commit is flushed.
CREATE FUNCTION botmesh_lock(_locks bigint[], _exclusive boolean[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    -- Every other level flushes, and says something about standbys that is not ours to change.
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true);
    END IF;
    PERFORM CASE WHEN exclusive THEN pg_advisory_xact_lock(id) ELSE pg_advisory_xact_lock_shared(id) END
    FROM unnest(_locks, _exclusive) AS l (id, exclusive);
END $$;

-- Applies batches that do not depend on each other, under the locks of `botmesh_lock`. It is given
-- each key once, and the rest names a key by its place in that list. The `if_` arrays are the
-- conditions. The `to_` arrays are the change to each key, where no batch is no change and no version
-- a delete. It returns the batches that were rejected, each with its first condition that did not hold.
CREATE FUNCTION botmesh_apply(
    _bot text, _kinds text[], _owners text, _seqs bigint[], _names text, _rests text[],
    if_keys int[], if_batches int[], if_numbers int[], if_versions bigint[],
    to_batches int[], to_versions bigint[], to_dues bigint[], to_starts int[], to_bodies text
) RETURNS TABLE (rejected bigint, condition bigint) LANGUAGE plpgsql AS $$
DECLARE
    owners text[] := botmesh_texts(_owners);
    names text[] := botmesh_texts(_names);
    bodies bytea := botmesh_bytes(to_bodies);
    keys int := cardinality(_kinds);
    ids tid[];
    versions bigint[];
    skipped int[] := '{}';
BEGIN
    -- This can only be a nested loop, which keeps the order of the keys.
    SELECT array_agg(r.id), array_agg(r.version) INTO ids, versions
    FROM generate_series(1, keys) AS k
    LEFT JOIN botmesh_find(_bot, _kinds[k], owners[k], _seqs[k], names[k], _rests[k]) AS r ON true;

    FOR rejected, condition IN
        SELECT if_batches[c], min(if_numbers[c]) FROM generate_subscripts(if_keys, 1) AS c
        WHERE versions[if_keys[c]] IS DISTINCT FROM if_versions[c] GROUP BY 1
    LOOP
        skipped := skipped || rejected::int;
        RETURN NEXT;
    END LOOP;

    WITH changed AS MATERIALIZED (
        SELECT k, ids[k] AS id, to_versions[k] AS version FROM generate_series(1, keys) AS k
        WHERE to_batches[k] IS NOT NULL AND to_batches[k] <> ALL (skipped)
    ), deleted AS (
        DELETE FROM botmesh_records WHERE ctid = ANY (ARRAY(SELECT id FROM changed WHERE version IS NULL))
    ), updated AS (
        UPDATE botmesh_records AS r
        SET version = c.version, due = to_dues[k], body = botmesh_slice(bodies, to_starts[k], to_starts[k + 1])
        FROM changed AS c WHERE r.ctid = c.id AND c.id IS NOT NULL AND c.version IS NOT NULL
    )
    INSERT INTO botmesh_records (bot, kind, owner, seq, name, rest, digest, version, due, body)
    SELECT _bot, _kinds[k], owners[k], _seqs[k], names[k], coalesce(botmesh_bytes(_rests[k]), ''),
        coalesce(sha256(botmesh_bytes(_rests[k])), ''), version, to_dues[k],
        botmesh_slice(bodies, to_starts[k], to_starts[k + 1])
    FROM changed WHERE id IS NULL AND version IS NOT NULL;
END $$;

-- Each is planned once for a session, perhaps while the table is empty, and the plan has to suit
-- a table of any size. So the index is the only way that the planner is left.
DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY '{botmesh_get, botmesh_scan, botmesh_due, botmesh_keys, botmesh_apply}'::text[] LOOP
        EXECUTE format(
            'ALTER FUNCTION %I SET plan_cache_mode = force_generic_plan SET jit = off '
            'SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off '
            'SET enable_hashjoin = off SET enable_mergejoin = off SET enable_incremental_sort = on',
            name
        );
    END LOOP;
END $$;
