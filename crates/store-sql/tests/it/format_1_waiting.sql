BEGIN TRANSACTION;
CREATE TABLE botmesh_migrations (
    version BIGINT PRIMARY KEY,
    description TEXT NOT NULL,
    installed_on TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP,
    success BOOLEAN NOT NULL,
    checksum BLOB NOT NULL,
    execution_time BIGINT NOT NULL
);
INSERT INTO "botmesh_migrations" VALUES(1,'records','2027-01-02 06:48:30',1,X'e6b1c0296e37d14cd61eb5cfdb25f973ec5e2c3cc2d4ecf9e7b7bb76bad573a55c5c6ab1db04cff8e365075c942a9d65',1030075);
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
INSERT INTO "botmesh_records" VALUES('default','','setting',0,'format',0,NULL,'1');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/form','chat',0,'',6,1800000360008,'{"created":1800000000002,"last_seq":6,"has_conversations":true,"asked":{"after_seq":5,"at":1800000000007},"idle":{"since":1800000000008,"due":1800000360008,"user":"form"},"stamp":31481455334}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/form','seen',0,'in-1',0,1800691200003,'1');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/form','contact',0,'',2,NULL,'{"sender":{"id":"form"},"created":1800000000003,"met":true}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/form','member',0,'form',0,NULL,'true');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/form','message',1,'',0,NULL,'{"seq":1,"at":1800000000003,"turn":1,"status":"taken","said":{"user":{"sender":{"id":"form"},"message":{"id":"in-1","text":"form"}}}}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/form','message',3,'',0,NULL,'{"seq":3,"at":1800000000005,"turn":1,"status":"sent","said":{"bot":{"key":"1.0.conversation form/ask:name.1","content":{"text":{"plain":"Name?"}},"id":"out-1"}}}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/form','turn',1,'',0,NULL,'{"id":"2e42e0ab3c758021e1cc8e","sender":"form","messages":[1],"attempts":1,"started":1800000000004,"finished":1800000000005,"outcome":"consumed","detail":"conversation form"}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/form','conversation',0,'',0,NULL,'{"participant":"","user":"form","start":{"name":"form","data":{"name":"A"}},"wait":{"key":"size","until":1800082800007,"question":{"timeout":{"secs":82800,"nanos":0},"asked":{"after_seq":5,"at":1800000000007},"message":"out-2"}}}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/form','seen',0,'in-2',0,1800691200006,'4');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/form','message',4,'',0,NULL,'{"seq":4,"at":1800000000006,"turn":4,"status":"taken","said":{"user":{"sender":{"id":"form"},"message":{"id":"in-2","text":"A"}}}}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/form','message',6,'',0,NULL,'{"seq":6,"at":1800000000008,"turn":4,"status":"sent","said":{"bot":{"key":"4.0.conversation form/ask:size.1","content":{"buttons":{"text":{"plain":"Size?"},"buttons":[{"label":"Small","action":{"tap":"s"}}]}},"id":"out-2"}}}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/form','turn',4,'',0,NULL,'{"id":"9e680de7c5e19bf983a865","sender":"form","messages":[4],"attempts":1,"started":1800000000007,"finished":1800000000008,"outcome":"consumed","detail":"conversation form"}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/nap','chat',0,'',3,1800000300011,'{"created":1800000000009,"last_seq":3,"has_conversations":true,"idle":{"since":1800000000011,"due":1800000360011,"user":"nap"},"stamp":930996147573}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/nap','seen',0,'in-3',0,1800691200010,'1');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/nap','contact',0,'',2,NULL,'{"sender":{"id":"nap"},"created":1800000000010,"met":true}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/nap','member',0,'nap',0,NULL,'true');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/nap','message',1,'',0,NULL,'{"seq":1,"at":1800000000010,"turn":1,"status":"taken","said":{"user":{"sender":{"id":"nap"},"message":{"id":"in-3","text":"nap"}}}}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/nap','message',3,'',0,NULL,'{"seq":3,"at":1800000000011,"turn":1,"status":"sent","said":{"bot":{"key":"1.0.conversation nap/after:.1","content":{"text":{"plain":"Napping."}},"id":"out-3"}}}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/nap','turn',1,'',0,NULL,'{"id":"210d2787773d8b7e391523","sender":"nap","messages":[1],"attempts":1,"started":1800000000010,"finished":1800000000011,"outcome":"consumed","detail":"conversation nap"}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/nap','conversation',0,'',0,NULL,'{"participant":"","user":"nap","start":{"name":"nap","data":{}},"wait":{"key":"nap","until":1800000300011}}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/later','chat',0,'',5,1800000360015,'{"created":1800000000012,"last_seq":3,"idle":{"since":1800000000015,"due":1800000360015,"user":"later"},"stamp":10166870180}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/later','seen',0,'in-4',0,1800691200012,'1');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/later','contact',0,'',2,NULL,'{"sender":{"id":"later"},"created":1800000000013,"met":true}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/later','member',0,'later',0,NULL,'true');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/later','message',1,'',0,NULL,'{"seq":1,"at":1800000000012,"turn":1,"status":"taken","said":{"user":{"sender":{"id":"later"},"message":{"id":"in-4","text":"later"}}}}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/later','job',0,'133634b257d9beb07f8571',1578093256770704,1800000300014,'{"name":"say","payload":"reminder","at":1800000300014,"nonce":3850728768648005,"user":"later"}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/later','message',3,'',0,NULL,'{"seq":3,"at":1800000000015,"turn":1,"status":"sent","said":{"bot":{"key":"1.0.equals later.1","content":{"text":{"plain":"ok"}},"id":"out-4"}}}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/later','turn',1,'',0,NULL,'{"id":"1c36da40d6d541fba83d17","sender":"later","messages":[1],"attempts":1,"started":1800000000013,"finished":1800000000015,"outcome":"consumed","detail":"equals later"}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/later','profile',0,'brief',8682262173534908,1800000300014,'true');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/later','profile',0,'long',7407976891727468,1800003600014,'true');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/chat','chat',0,'',9,1800000000021,'{"created":1800000000017,"last_seq":7,"has_conversations":true,"sealed":[{"id":"4965ed0471dd1bcea2a481","number":4,"sender":"chat","messages":[4],"attempts":1,"started":1800000000021,"text_fixed":true,"language":["en","default"],"routes":[["conversation",null]],"noted":[["conversation chat/note:plan#1",{"Ok":true}]]}],"triggers":[{"id":"9a962ed13d8a142225d276","number":7,"sender":"chat","messages":[],"cue":{"trigger":{"start":{"name":"triggered","data":{"text":"triggered"}},"is_shared":false,"replaces":false}},"attempts":1,"started":1800000000024,"routes":[]}],"asked":{"after_seq":2,"at":1800000000019},"idle":{"since":1800000000020,"due":1800000360020,"user":"chat"},"stamp":969248034510}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/chat','seen',0,'in-5',0,1800691200017,'1');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/chat','contact',0,'',2,NULL,'{"sender":{"id":"chat"},"created":1800000000017,"met":true}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/chat','member',0,'chat',0,NULL,'true');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/chat','message',1,'',0,NULL,'{"seq":1,"at":1800000000017,"turn":1,"status":"taken","said":{"user":{"sender":{"id":"chat"},"message":{"id":"in-5","text":"chat"}}}}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/chat','message',3,'',0,NULL,'{"seq":3,"at":1800000000020,"turn":1,"status":"sent","said":{"bot":{"key":"1.0.conversation chat/ask:name.1","content":{"text":{"plain":"Name?"}},"id":"out-5"}}}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/chat','turn',1,'',0,NULL,'{"id":"9441ef15677376ca8076c6","sender":"chat","messages":[1],"attempts":1,"started":1800000000018,"finished":1800000000020,"outcome":"consumed","detail":"conversation chat"}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/chat','conversation',0,'',0,NULL,'{"participant":"","user":"chat","start":{"name":"chat"},"steps":[{"kind":"read","key":"now","value":1800000000018},{"kind":"once","key":"run","value":{"Ok":true}}],"wait":{"key":"name","until":1800082800019,"question":{"timeout":{"secs":82800,"nanos":0},"asked":{"after_seq":2,"at":1800000000019},"message":"out-5"}}}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/chat','seen',0,'in-6',0,1800691200021,'4');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/chat','message',4,'',0,NULL,'{"seq":4,"at":1800000000021,"turn":4,"status":"taken","said":{"user":{"sender":{"id":"chat"},"message":{"id":"in-6","text":"B"}}}}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/chat','message',6,'',0,NULL,'{"seq":6,"at":1800000000022,"turn":4,"status":"sent","said":{"bot":{"key":"4.0.conversation chat/after:plan.1","content":{"text":{"plain":"Wait."}},"id":"out-6"}}}');
INSERT INTO "botmesh_records" VALUES('default','','handoff',0,'mock/bot/held',0,NULL,'{"reason":"why","since":1800000000024,"until":1800003600024}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/held','chat',0,'',1,1800003600024,'{"created":1800000000024,"last_seq":0,"handoff":{"reason":"why","since":1800000000024,"until":1800003600024},"stamp":0}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/cron','job',0,'743e6e05470549ee644211',570352831179908,1800000300000,'{"name":"say","payload":"cron","at":1800000300000,"nonce":8670202651143301,"repeat":{"cron":{"expression":"5 9 * * *","zone":"Europe/Madrid"}}}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/listener','profile',0,'lang',4695364371746792,NULL,'"es"');
INSERT INTO "botmesh_records" VALUES('default','','job',0,'broadcast:news',5266468470131305,1800000015027,'{"name":"botmesh.broadcast","payload":"news","at":1800000000026,"nonce":5604960934063492,"tries":1}');
INSERT INTO "botmesh_records" VALUES('default','','broadcast',0,'news',0,NULL,'{"content":{"text":{"plain":""}},"phrase":{"translated":["news",[]]},"fallback":null,"left":"listed","tally":{"sent":0,"queued":0,"skipped":0,"failed":0}}');
INSERT INTO "botmesh_records" VALUES('default','broadcast:news','broadcast',0,'',0,NULL,'["mock/bot/listener"]');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/listener','chat',0,'',3,1800000300029,'{"created":1800000000027,"last_seq":1,"has_queued":true,"tries":{"in_flight":false,"failures":1,"error":{"class":{"slow_down":{"secs":300,"nanos":0}},"detail":"busy"},"not_before":1800000300029},"stamp":748178817343}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/listener','outbox',1,'',0,NULL,'{"outbound":{"key":"s0b6824899c4743af","content":{"text":{"plain":"Novedades"}}},"bulk":true,"queued":1800000000028}');
INSERT INTO "botmesh_records" VALUES('default','mock/bot/listener','seen',2,'broadcast:news',0,1800691200028,'0');
COMMIT;
