DROP VIEW botmesh_transcript;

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
