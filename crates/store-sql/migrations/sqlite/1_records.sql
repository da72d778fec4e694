-- This has a rowid on purpose. Without one, bodies would live in the key's index, and every search
-- that passed a queued upload would have to read all of it.
CREATE TABLE botmesh_records (
    bot     TEXT    NOT NULL,
    owner   TEXT    NOT NULL, -- transport/account/id of a chat or a user; empty for the bot itself
    kind    TEXT    NOT NULL,
    seq     INTEGER NOT NULL,
    name    TEXT    NOT NULL,
    -- Like the body, it is never null. A check of that would make each upsert journal its pages.
    version INTEGER,
    due     INTEGER,          -- milliseconds since the Unix epoch
    body    TEXT,             -- JSON
    -- With the owner first, most comparisons end at one column, and a chat's keys share a page.
    PRIMARY KEY (owner, kind, bot, seq, name)
) STRICT;

CREATE INDEX botmesh_records_due ON botmesh_records (bot, kind, due, owner, seq, name)
WHERE due IS NOT NULL;

CREATE INDEX botmesh_records_chats ON botmesh_records (bot, owner) WHERE kind = 'chat';

CREATE VIEW botmesh_transcript AS
SELECT
    bot,
    owner AS chat,
    seq,
    strftime('%Y-%m-%d %H:%M:%f', coalesce(body ->> 'at', body ->> 'arrived') / 1000.0, 'unixepoch') AS at,
    body ->> 'turn' AS turn,
    coalesce((SELECT key FROM json_each(body, '$.said')), 'user') AS side,
    coalesce(
        body ->> '$.inbound.sender.id',
        body ->> '$.said.user.sender.id',
        body ->> '$.said.agent.sender.id',
        body ->> '$.said.bot.author.agent'
    ) AS sender,
    coalesce(
        body ->> '$.inbound.message.text',
        body ->> '$.said.user.message.text',
        body ->> '$.said.agent.message.text',
        (SELECT atom FROM json_tree(body, '$.said.bot.content') WHERE key = 'plain')
    ) AS text,
    coalesce(
        (
            SELECT iif(json_type(receipt.body) = 'text', receipt.body ->> '$', 'failed')
            FROM botmesh_records AS receipt
            WHERE (receipt.bot, receipt.owner, receipt.kind, receipt.seq, receipt.name)
                = (entry.bot, entry.owner, 'receipt', 0, entry.body ->> '$.said.bot.id')
        ),
        iif(json_type(body, '$.status') = 'object', 'failed', body ->> 'status'),
        'unread'
    ) AS status,
    body
FROM (
    SELECT bot, owner, seq, body FROM botmesh_records WHERE kind IN ('inbox', 'message')
    UNION ALL
    -- A chat's head may carry one unread message.
    SELECT bot, owner, body ->> '$.pocket.unread[0]', body -> '$.pocket.unread[1]' FROM botmesh_records
    WHERE kind = 'chat' AND body -> '$.pocket.unread' IS NOT NULL
) AS entry;

CREATE VIEW botmesh_turns AS
SELECT
    bot,
    owner AS chat,
    seq AS turn,
    body ->> 'id' AS id,
    body ->> 'sender' AS sender,
    strftime('%Y-%m-%d %H:%M:%f', (body ->> 'finished') / 1000.0, 'unixepoch') AS finished,
    json_array_length(body, '$.messages') AS messages,
    body ->> 'attempts' AS attempts,
    body ->> 'outcome' AS outcome,
    body ->> 'detail' AS detail
FROM botmesh_records
WHERE kind = 'turn';
