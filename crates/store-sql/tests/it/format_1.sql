PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE botmesh_migrations (
    version BIGINT PRIMARY KEY,
    description TEXT NOT NULL,
    installed_on TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP,
    success BOOLEAN NOT NULL,
    checksum BLOB NOT NULL,
    execution_time BIGINT NOT NULL
);
INSERT INTO botmesh_migrations VALUES(1,'records','2027-01-02 05:18:42',1,X'e6b1c0296e37d14cd61eb5cfdb25f973ec5e2c3cc2d4ecf9e7b7bb76bad573a55c5c6ab1db04cff8e365075c942a9d65',983575);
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
INSERT INTO botmesh_records VALUES('default','','setting',0,'format',0,NULL,'1');
INSERT INTO botmesh_records VALUES('default','mock/bot/sealed','chat',0,'',7,1800000000002,'{"created":1800000000002,"last_seq":3,"sealed":[{"id":"80f57cc14d5a3981e2c5e0","number":1,"sender":"sealed","messages":[1],"attempts":1,"started":1800000000003,"first_contact":true,"text_fixed":true,"routes":[["/order",true]]}],"stamp":472074583955}');
INSERT INTO botmesh_records VALUES('default','mock/bot/sealed','seen',0,'in-1',0,1800691200002,'1');
INSERT INTO botmesh_records VALUES('default','mock/bot/sealed','contact',0,'',2,NULL,'{"sender":{"id":"sealed"},"created":1800000000002,"met":true}');
INSERT INTO botmesh_records VALUES('default','mock/bot/sealed','member',0,'sealed',0,NULL,'true');
INSERT INTO botmesh_records VALUES('default','mock/bot/sealed','message',1,'',0,NULL,'{"seq":1,"at":1800000000002,"turn":1,"status":"taken","said":{"user":{"sender":{"id":"sealed"},"message":{"id":"in-1","text":"/order"}}}}');
INSERT INTO botmesh_records VALUES('default','mock/bot/sealed','effect',1,'/order/once:charge#1',0,NULL,'{"once":{"result":{"Ok":true},"order":0}}');
INSERT INTO botmesh_records VALUES('default','mock/bot/sealed','effect',1,'/order/profile:orders#1',0,NULL,'{"updated":{"name":"profile:orders","order":1,"old":null,"new":1}}');
INSERT INTO botmesh_records VALUES('default','mock/bot/sealed','profile',0,'orders',664997071423335,NULL,'1');
INSERT INTO botmesh_records VALUES('default','mock/bot/sealed','message',3,'',0,NULL,'{"seq":3,"at":1800000000007,"turn":1,"status":"sent","said":{"bot":{"key":"1.0./order.1","content":{"text":{"plain":"Paid","spans":[{"range":{"start":0,"end":4},"style":"bold"}]}},"id":"out-1"}}}');
INSERT INTO botmesh_records VALUES('default','mock/bot/sealed','receipt',0,'out-1',0,NULL,'"read"');
INSERT INTO botmesh_records VALUES('default','mock/bot/failed','chat',0,'',6,1800000060019,'{"address":"moved","aliases":["moved"],"created":1800000000012,"last_seq":4,"has_unread":true,"stamp":354889503194}');
INSERT INTO botmesh_records VALUES('default','mock/bot/failed','seen',0,'in-3',0,1800691200013,'1');
INSERT INTO botmesh_records VALUES('default','mock/bot/failed','contact',0,'',3,NULL,'{"sender":{"id":"failed","aliases":["moved"]},"created":1800000000013,"met":true}');
INSERT INTO botmesh_records VALUES('default','mock/bot/failed','member',0,'failed',0,NULL,'true');
INSERT INTO botmesh_records VALUES('default','mock/bot/failed','message',1,'',0,NULL,'{"seq":1,"at":1800000000013,"turn":1,"status":"taken","said":{"user":{"sender":{"id":"failed"},"message":{"id":"in-3","text":"/fail"}}}}');
INSERT INTO botmesh_records VALUES('default','','deadletter',1800000000015,'6ebb523b6f393b52a11947',0,NULL,'{"chat":"mock/bot/failed","reason":"no stock","work":{"turn":{"id":"6ebb523b6f393b52a11947","number":1,"sender":"failed","messages":[1],"attempts":1,"started":1800000000013,"first_contact":true,"text_fixed":true,"routes":[["/fail",null]]}}}');
INSERT INTO botmesh_records VALUES('default','mock/bot/failed','message',3,'',0,NULL,'{"seq":3,"at":1800000000015,"turn":1,"status":"sent","said":{"bot":{"key":"1.0.apology.1","content":{"text":{"plain":"Sorry, something went wrong. Please try again."}},"id":"out-2"}}}');
INSERT INTO botmesh_records VALUES('default','mock/bot/failed','turn',1,'',0,NULL,'{"id":"6ebb523b6f393b52a11947","sender":"failed","messages":[1],"attempts":1,"started":1800000000013,"finished":1800000000015,"outcome":"failed","detail":"no stock"}');
INSERT INTO botmesh_records VALUES('default','mock/bot/failed','state',0,'topic',8795752563988875,NULL,'"lamps"');
INSERT INTO botmesh_records VALUES('default','mock/bot/failed','inbox',4,'',0,NULL,'{"inbound":{"sender":{"id":"failed"},"message":{"id":"seen","text":"unread"}},"arrived":1800000000019,"touched":1800000000019}');
INSERT INTO botmesh_records VALUES('default','mock/bot/failed','seen',0,'seen',0,1800691200019,'4');
INSERT INTO botmesh_records VALUES('default','mock/bot/moved','chat',0,'',1,NULL,'{"moved_to":"failed","created":1800000000020,"last_seq":0,"stamp":0}');
INSERT INTO botmesh_records VALUES('default','mock/bot/moved','contact',0,'',1,NULL,'{"moved_to":"failed","sender":{"id":"moved"},"created":1800000000021,"met":false}');
INSERT INTO botmesh_records VALUES('default','mock/bot/menu','chat',0,'',3,1800000060024,'{"created":1800000000022,"last_seq":3,"has_unread":true,"menus":[{"send":"scf3f131b5c826233","queued":1800000000022,"offered_to":null,"after_seq":1,"choices":[{"id":"red","label":"Red"}]}],"stamp":1087880900027}');
INSERT INTO botmesh_records VALUES('default','mock/bot/menu','message',2,'',0,NULL,'{"seq":2,"at":1800000000023,"status":"sent","said":{"bot":{"key":"scf3f131b5c826233","content":{"text":{"plain":"Pick\n\n1. Red"}},"id":"out-3"}}}');
INSERT INTO botmesh_records VALUES('default','mock/bot/menu','inbox',3,'',0,NULL,'{"inbound":{"sender":{"id":"menu"},"message":{"id":"in-5","text":"1"}},"arrived":1800000000024,"touched":1800000000024}');
INSERT INTO botmesh_records VALUES('default','mock/bot/menu','seen',0,'in-5',0,1800691200024,'3');
INSERT INTO botmesh_records VALUES('default','mock/bot/menu','contact',0,'',1,NULL,'{"sender":{"id":"menu"},"created":1800000000024,"met":false}');
INSERT INTO botmesh_records VALUES('default','mock/bot/menu','member',0,'menu',0,NULL,'true');
INSERT INTO botmesh_records VALUES('default','mock/bot/queued','chat',0,'',2,1800000300025,'{"created":1800000000025,"last_seq":1,"has_queued":true,"tries":{"in_flight":false,"failures":1,"error":{"class":{"slow_down":{"secs":300,"nanos":0}},"detail":"busy"},"not_before":1800000300025},"stamp":758638607092}');
INSERT INTO botmesh_records VALUES('default','mock/bot/queued','outbox',1,'',0,NULL,'{"outbound":{"key":"s4b626b69e101ef66","content":{"media":{"kind":"document","source":{"bytes":"JVBERg=="}}}},"queued":1800000000025}');
INSERT INTO botmesh_records VALUES('default','','access',1,'mock/bot/blocked',0,NULL,'true');
INSERT INTO botmesh_records VALUES('default','mock/bot/','note',0,'key',6475387371516428,NULL,'"c2VjcmV0"');
COMMIT;
