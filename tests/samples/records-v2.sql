-- A records file of schema version 2. Every later version must still read it, so it is never edited.
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE games (
        id INTEGER PRIMARY KEY,
        played_at TEXT NOT NULL,
        rules TEXT NOT NULL,
        opponent TEXT NOT NULL,
        result TEXT NOT NULL CHECK (result IN ('won', 'lost', 'draw')),
        time_ms INTEGER NOT NULL CHECK (typeof(time_ms) = 'integer'),
        fastest_round_ms INTEGER CHECK (typeof(fastest_round_ms) IN ('integer', 'null')),
        is_standard INTEGER NOT NULL,
        rounds_won INTEGER NOT NULL DEFAULT 0 CHECK (typeof(rounds_won) = 'integer'),
        rounds_lost INTEGER NOT NULL DEFAULT 0 CHECK (typeof(rounds_lost) = 'integer'),
        opponent_ms INTEGER CHECK (typeof(opponent_ms) IN ('integer', 'null')),
        reaction_ms INTEGER CHECK (typeof(reaction_ms) IN ('integer', 'null'))
    , key TEXT NOT NULL DEFAULT '', practice TEXT NOT NULL DEFAULT '', presses INTEGER CHECK (typeof(presses) IN ('integer', 'null')), wrong_presses INTEGER CHECK (typeof(wrong_presses) IN ('integer', 'null')), margin INTEGER CHECK (typeof(margin) IN ('integer', 'null')), daily TEXT);
INSERT INTO "games" VALUES(1,'2026-12-26T09:49:51+00:00','quick','ladder-sloth','won',27750,27750,1,1,0,2000,600,'466ff9e41cc04b40b1066bf5ff798bad','',22,2,12,NULL);
INSERT INTO "games" VALUES(2,'2026-12-26T09:49:53+00:00','quick','quick-normal','won',29310,29310,1,1,0,800,575,'724297eb853a464fae76b9e3466dbdd3','',26,6,1,'2026-12-26');
INSERT INTO "games" VALUES(3,'2026-12-26T09:49:54+00:00','quick','quick-easy','won',17960,17960,0,1,0,1500,290,'6dbde139b2354df8aa2b1b0a3cafce0f','mashing',121,101,14,NULL);
CREATE TABLE replays (
        id INTEGER PRIMARY KEY,
        played_at TEXT NOT NULL,
        rules TEXT NOT NULL,
        opponent TEXT,
        result TEXT NOT NULL CHECK (result IN ('won', 'lost', 'draw', 'unfinished')),
        reaction_ms INTEGER CHECK (typeof(reaction_ms) IN ('integer', 'null')),
        replay TEXT NOT NULL,
        aided_ms TEXT NOT NULL,
        chances TEXT
    , key TEXT NOT NULL DEFAULT '', practice TEXT NOT NULL DEFAULT '', presses TEXT);
INSERT INTO "replays" VALUES(1,'2026-12-26T09:49:51+00:00','quick','ladder-sloth','won',600,'{
"format":"speed-replay",
"version":1,
"env_version":0,
"rules":{"rounds_to_win":1,"wrap":true,"same_rank":false,"flip_pause_ms":700,"hold_limit_ms":5000,"countdown":false,"dead_table":"draw"},
"tick_ms":10,
"deal":{"seed":174924979977798,"game":0,"episode":0,"deck":null},
"players":[{"name":"You","reflexes":null},{"name":"ladder-sloth","reflexes":"2000ms"}],
"end_ms":27750,
"ending":"won",
"winner":0,
"throws":[[0,1,0,1,1860],[1420,0,3,1,1430],[2200,0,4,1,2210],[2210,1,4,1,4160],[2860,0,4,0,2870],[3680,0,4,1,3690],[4160,1,3,0,6280],[4420,0,4,0,4430],[5020,0,3,1,5030],[5360,0,4,1,5370],[6070,0,3,1,6080],[6280,1,1,1,8240],[7000,0,4,0,7010],[7450,0,1,0,7460],[8050,0,3,0,8060],[8790,0,3,1,8800],[8800,1,4,1,11120],[9250,0,4,1,9260],[10440,0,3,1,10450],[11920,0,1,1,11930],[11930,1,0,1,13810],[12450,0,2,1,12460],[13010,0,3,1,13020],[13390,0,0,1,13400],[13810,1,2,1,15490],[15490,1,1,1,17600],[16070,0,4,1,16080],[17600,1,3,1,19740],[19740,1,1,1,21590],[21590,1,1,1,23570],[23570,1,1,1,25370],[25370,1,1,0,27130],[27130,1,3,0,29390],[27740,0,1,0,27750]]
}
','[]','[[780,true,"chain",1,false,true],[660,true,"chain",0,false,true],[820,true,"chain",1,false,true],[740,true,"chain",null,false,false],[600,true,"chain",1,false,true],[340,true,"chain",1,false,false],[710,true,"chain",null,false,false],[930,true,"chain",null,false,false],[450,true,"chain",null,false,true],[600,true,"chain",0,true,true],[560,true,"reply",1,false,true],[460,true,"chain",1,false,true],[1190,true,"chain",1,false,false],[810,true,"reply",1,false,true],[530,true,"chain",1,false,true],[560,true,"chain",1,false,true],[380,true,"chain",1,false,true],[590,true,"reply",1,false,true],[620,true,"reply",0,true,true]]','466ff9e41cc04b40b1066bf5ff798bad','','[[20, 2], [0, 0]]');
INSERT INTO "replays" VALUES(2,'2026-12-26T09:49:53+00:00','quick','quick-normal','won',575,'{
"format":"speed-replay",
"version":1,
"env_version":0,
"rules":{"rounds_to_win":1,"wrap":true,"same_rank":false,"flip_pause_ms":700,"hold_limit_ms":5000,"countdown":false,"dead_table":"draw"},
"tick_ms":10,
"deal":{"seed":278111674716841,"game":0,"episode":0,"deck":null},
"players":[{"name":"You","reflexes":null},{"name":"quick-normal","reflexes":"800ms"}],
"end_ms":29310,
"ending":"won",
"winner":0,
"throws":[[0,1,0,1,770],[1470,1,1,1,2430],[2430,1,3,0,3380],[2870,0,1,0,2880],[3540,0,4,1,3550],[4350,0,0,1,4360],[4360,1,4,1,5290],[4960,0,0,0,4970],[5290,1,3,0,6250],[5440,0,3,1,5450],[5790,0,2,0,5800],[6250,1,2,1,7020],[7020,1,2,1,7730],[7730,1,1,1,8570],[7740,0,2,1,7750],[8570,1,2,1,9430],[9190,0,2,1,9200],[9430,1,4,1,10150],[10150,1,1,1,10950],[10950,1,4,0,11810],[11030,0,3,1,11040],[11810,1,0,0,12570],[13270,1,0,0,13920],[13890,0,4,0,13900],[13920,1,1,0,14580],[14430,0,2,0,14440],[14580,1,3,0,15420],[14880,0,4,0,14890],[15420,1,4,0,16170],[16170,1,0,0,17090],[16440,0,0,0,16450],[17090,1,1,0,17980],[17650,0,0,0,17660],[17980,1,0,1,18780],[18030,0,1,0,18040],[18610,0,0,0,18620],[18780,1,3,0,19430],[19380,0,2,1,19390],[19430,1,0,1,20080],[19950,0,4,1,19960],[20080,1,2,1,20920],[20510,0,4,0,20520],[20920,1,3,0,21730],[21730,1,0,1,22470],[23980,0,2,1,23990],[24690,1,1,1,25520],[25230,0,3,1,25240],[25520,1,4,1,26250],[25950,0,0,1,25960],[26250,1,1,1,27140],[26510,0,1,0,26520],[27140,1,2,1,28070],[28770,1,4,1,29410],[29300,0,4,1,29310]]
}
','[]','[[1410,true,"flip",0,false,true],[670,true,"chain",1,false,false],[810,true,"chain",1,false,true],[610,true,"chain",null,false,false],[320,false,"chain",null,false,false],[350,true,"reply",0,false,false],[710,false,"reply",1,false,true],[630,true,"reply",1,false,true],[800,false,"reply",1,false,true],[630,true,"flip",0,false,true],[540,true,"chain",0,true,false],[450,true,"chain",0,false,false],[1280,false,"chain",0,true,true],[570,true,"reply",0,true,true],[380,true,"chain",0,false,true],[580,true,"chain",0,false,true],[610,true,"reply",1,false,true],[570,true,"chain",1,false,true],[560,true,"chain",null,false,false],[400,false,"chain",1,false,true],[550,true,"flip",null,false,false],[720,true,"chain",null,false,false],[560,true,"chain",0,true,true],[540,true,"flip",1,false,true]]','724297eb853a464fae76b9e3466dbdd3','','[[20, 6], [0, 0]]');
INSERT INTO "replays" VALUES(3,'2026-12-26T09:49:54+00:00','quick','quick-easy','won',290,'{
"format":"speed-replay",
"version":1,
"env_version":0,
"rules":{"rounds_to_win":1,"wrap":true,"same_rank":false,"flip_pause_ms":700,"hold_limit_ms":5000,"countdown":false,"dead_table":"draw"},
"tick_ms":10,
"deal":{"seed":149084475299572,"game":0,"episode":0,"deck":null},
"players":[{"name":"You","reflexes":null},{"name":"quick-easy","reflexes":"1500ms"}],
"end_ms":17960,
"ending":"won",
"winner":0,
"throws":[[0,1,1,1,1220],[110,0,0,1,120],[240,0,1,0,250],[410,0,2,0,420],[1120,1,3,1,2640],[1190,0,2,1,1200],[1810,0,1,0,1820],[2170,0,3,0,2180],[2640,1,0,0,4070],[2960,0,3,0,2970],[4070,1,2,0,5700],[5710,0,1,0,5720],[5720,1,2,0,6950],[7610,0,3,0,7620],[8320,1,4,0,9780],[8930,0,2,1,8940],[9780,1,0,0,11570],[10250,0,1,0,10260],[10810,0,0,0,10820],[11000,0,1,0,11010],[11420,0,4,0,11430],[11570,0,0,1,11580],[11580,1,3,1,13010],[11910,0,2,0,11920],[12180,0,4,1,12190],[12340,0,0,0,12350],[13050,1,0,1,14400],[13330,0,1,0,13340],[14400,1,4,1,15850],[16550,1,1,1,17870],[17950,0,3,1,17960]]
}
','[]',NULL,'6dbde139b2354df8aa2b1b0a3cafce0f','mashing','[[20, 101], [0, 0]]');
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('profile_name','"Ann"');
INSERT INTO "settings" VALUES('knows_the_game','true');
INSERT INTO "settings" VALUES('daily_begun','"2026-12-26"');
INSERT INTO "settings" VALUES('even_quick_ms','666');
INSERT INTO "settings" VALUES('even_classic_ms','666');
INSERT INTO "settings" VALUES('tap_style','"one_tap"');
CREATE INDEX games_by_time ON games (played_at);
COMMIT;
