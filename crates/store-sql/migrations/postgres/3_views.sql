-- A body as jsonb, with U+FFFD for each NUL and lone surrogate, which jsonb refuses. Escaped
-- backslashes are respelt first, so that every backslash that is left begins an escape.
CREATE FUNCTION botmesh_json(body text) RETURNS jsonb LANGUAGE sql IMMUTABLE AS $body$
    SELECT regexp_replace(
        replace(body, $$\\$$, $$\u005c$$),
        $$\\u0000|\\ud[89ab]..(?!\\ud[c-f])|(?<!\\ud[89ab]..)\\ud[c-f]..$$,
        $$\\ufffd$$,
        'gi'
    )::jsonb
$body$;

CREATE VIEW botmesh_transcript AS
SELECT
    bot,
    owner AS chat,
    seq,
    to_timestamp(coalesce(doc ->> 'at', doc ->> 'arrived')::bigint / 1000.0) AS at,
    (doc ->> 'turn')::bigint AS turn,
    coalesce((SELECT jsonb_object_keys(doc -> 'said') LIMIT 1), 'user') AS side,
    coalesce(
        doc #>> '{inbound,sender,id}',
        doc #>> '{said,user,sender,id}',
        doc #>> '{said,agent,sender,id}',
        doc #>> '{said,bot,author,agent}'
    ) AS sender,
    coalesce(
        doc #>> '{inbound,message,text}',
        doc #>> '{said,user,message,text}',
        doc #>> '{said,agent,message,text}',
        jsonb_path_query_first(doc #> '{said,bot,content}', 'strict $.**.plain', '{}', true) #>> '{}'
    ) AS text,
    coalesce(
        (
            SELECT CASE jsonb_typeof(progress) WHEN 'string' THEN progress #>> '{}' ELSE 'failed' END
            FROM botmesh_records AS receipt, botmesh_json(receipt.body) AS progress
            WHERE (receipt.bot, receipt.kind, receipt.owner, receipt.seq, receipt.name, receipt.digest)
                = (entry.bot, 'receipt', entry.owner, 0, doc #>> '{said,bot,id}', '')
        ),
        CASE jsonb_typeof(doc -> 'status') WHEN 'object' THEN 'failed' ELSE doc ->> 'status' END,
        'unread'
    ) AS status,
    doc AS body
FROM (
    SELECT bot, owner, seq, doc FROM botmesh_records, botmesh_json(body) AS doc WHERE kind IN ('inbox', 'message')
    UNION ALL
    -- A chat's head may carry one unread message.
    SELECT bot, owner, (unread ->> 0)::bigint, unread -> 1
    FROM botmesh_records, jsonb_extract_path(botmesh_json(body), 'pocket', 'unread') AS unread
    WHERE kind = 'chat' AND unread IS NOT NULL
) AS entry;

CREATE VIEW botmesh_turns AS
SELECT
    bot,
    owner AS chat,
    seq AS turn,
    doc ->> 'id' AS id,
    doc ->> 'sender' AS sender,
    to_timestamp((doc ->> 'finished')::bigint / 1000.0) AS finished,
    jsonb_array_length(doc -> 'messages') AS messages,
    (doc ->> 'attempts')::bigint AS attempts,
    doc ->> 'outcome' AS outcome,
    doc ->> 'detail' AS detail
FROM botmesh_records, botmesh_json(body) AS doc
WHERE kind = 'turn';
