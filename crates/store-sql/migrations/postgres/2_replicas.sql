CREATE TABLE botmesh_leases (
    bot     text COLLATE "C" NOT NULL,
    replica bigint NOT NULL,
    expires timestamptz NOT NULL,
    PRIMARY KEY (bot, replica)
);

-- A crash empties this, which costs one burst.
CREATE UNLOGGED TABLE botmesh_buckets (
    bot     text COLLATE "C" NOT NULL,
    bucket  bytea NOT NULL, -- SHA-256 of its name
    full_at bigint NOT NULL, -- microseconds since the Unix epoch
    PRIMARY KEY (bot, bucket)
);

CREATE FUNCTION botmesh_micros() RETURNS bigint LANGUAGE sql
AS $$ SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint $$;

-- Begins or renews a lease, or with a length of zero ends it, and returns the roster.
CREATE FUNCTION botmesh_lease(_bot text, _lock bigint, _replica bigint, _micros bigint, _is_new boolean)
RETURNS TABLE (millis bigint, alive bigint[]) LANGUAGE plpgsql AS $$
DECLARE
    moment timestamptz;
    ends timestamptz;
BEGIN
    -- Calls take turns, and a lease is deleted before anyone is told that it is over. So neither a
    -- renewal that is slow to commit nor a clock that is set back can bring it back.
    PERFORM botmesh_lock(ARRAY[_lock], '{true}');
    moment := clock_timestamp();
    ends := moment + _micros * interval '1 microsecond';
    IF _is_new THEN
        INSERT INTO botmesh_leases VALUES (_bot, _replica, ends) ON CONFLICT DO NOTHING;
    ELSE
        UPDATE botmesh_leases SET expires = ends WHERE (bot, replica) = (_bot, _replica) AND expires > moment;
    END IF;
    DELETE FROM botmesh_leases WHERE bot = _bot AND expires <= moment;
    RETURN QUERY SELECT floor(extract(epoch FROM moment) * 1000)::bigint,
        ARRAY(SELECT replica FROM botmesh_leases WHERE bot = _bot);
END $$;

-- Takes a token from each bucket in turn, and returns how far from full each was, in microseconds.
CREATE FUNCTION botmesh_reserve(_bot text, _lock bigint, _buckets text[], _intervals bigint[], _tidy boolean)
RETURNS bigint[] LANGUAGE plpgsql AS $$
DECLARE
    moment bigint;
    debt bigint;
    debts bigint[] := '{}';
BEGIN
    -- One lock for all the buckets leaves no order to get wrong, and no flush is made under it.
    PERFORM pg_advisory_xact_lock(_lock), set_config('synchronous_commit', 'off', true);
    moment := botmesh_micros();
    IF _tidy THEN
        DELETE FROM botmesh_buckets WHERE bot = _bot AND full_at <= moment;
    END IF;
    FOR i IN 1 .. cardinality(_buckets) LOOP
        INSERT INTO botmesh_buckets AS b VALUES (_bot, sha256(botmesh_bytes(_buckets[i])), moment + _intervals[i])
        ON CONFLICT (bot, bucket) DO UPDATE SET full_at = greatest(b.full_at, moment) + _intervals[i]
        RETURNING full_at - _intervals[i] - moment INTO debt;
        debts := debts || debt;
    END LOOP;
    RETURN debts;
END $$;

CREATE FUNCTION botmesh_publish(_channel text, _notices text[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify(_channel, botmesh_text(notice)) FROM unnest(_notices) AS notice;
END $$;
