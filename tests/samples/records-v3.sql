-- A records file of schema version 3. Every later version must still read it, so it is never edited.
PRAGMA user_version = 3;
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
    , key TEXT NOT NULL DEFAULT '', practice TEXT NOT NULL DEFAULT '', presses INTEGER CHECK (typeof(presses) IN ('integer', 'null')), wrong_presses INTEGER CHECK (typeof(wrong_presses) IN ('integer', 'null')), margin INTEGER CHECK (typeof(margin) IN ('integer', 'null')), daily TEXT, same_rank INTEGER NOT NULL DEFAULT 0, listed_as TEXT);
INSERT INTO "games" VALUES(1,'2026-12-31T14:16:50+00:00','quick','ladder-sloth','won',21320,21320,1,1,0,1390,510,'01e4d681f2574e32a0bc46a7d0f29614','',20,0,14,NULL,0,NULL);
INSERT INTO "games" VALUES(2,'2026-12-31T14:16:50+00:00','quick','quick-easy','won',27670,27670,1,1,0,1500,500,'063a148d500c44ea9615b46bc6e6ef86','',20,0,5,NULL,1,NULL);
INSERT INTO "games" VALUES(3,'2026-12-31T14:16:50+00:00','quick','champion-2@793ms,chain=563,jitter=0.291,spread=lognormal','lost',17440,NULL,0,0,1,793,510,'5fdf2839f09d4798a1a271d3f9922fa9','',16,0,4,NULL,0,'champion-2@me');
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
    , key TEXT NOT NULL DEFAULT '', practice TEXT NOT NULL DEFAULT '', presses TEXT, names TEXT);
INSERT INTO "replays" VALUES(1,'2026-12-31T14:16:50+00:00','quick','ladder-sloth','won',510,'{
"format":"speed-replay",
"version":1,
"env_version":0,
"rules":{"rounds_to_win":1,"wrap":true,"same_rank":false,"flip_pause_ms":700,"hold_limit_ms":5000,"countdown":false,"dead_table":"draw"},
"tick_ms":10,
"deal":{"seed":186174857167954,"game":0,"episode":0,"deck":null},
"players":[{"name":"You","reflexes":null},{"name":"ladder-sloth","reflexes":"1390ms,chain=2780"}],
"end_ms":21320,
"ending":"won",
"winner":0,
"throws":[[0,1,1,0,1280],[570,0,2,0,580],[1040,0,4,0,1050],[1280,1,1,1,4080],[4740,0,1,1,4750],[4750,1,3,1,6080],[5290,0,3,1,5300],[6080,1,1,1,7570],[8280,0,0,1,8290],[8290,1,4,1,9690],[10340,0,3,1,10350],[10350,1,2,1,11930],[11930,1,1,1,14680],[12440,0,4,1,12450],[12720,0,1,1,12730],[13310,0,2,1,13320],[13810,0,1,1,13820],[14520,0,4,1,14530],[15020,0,0,1,15030],[15030,1,1,1,16600],[15470,0,3,1,15480],[15850,0,1,1,15860],[16320,0,3,1,16330],[16600,1,2,1,18160],[18160,1,1,1,20560],[18690,0,2,1,18700],[19340,0,4,1,19350],[19790,0,3,1,19800],[20500,1,2,0,21790],[21000,0,0,1,21010],[21310,0,1,1,21320]]
}
','[]','[[470,true,"chain",0,false,true],[670,true,"reply",1,true,true],[550,true,"chain",1,false,true],[720,true,"reply",1,false,false],[660,true,"reply",1,false,true],[520,true,"reply",1,false,false],[280,true,"chain",1,false,false],[590,true,"chain",1,false,false],[500,true,"chain",1,false,false],[710,true,"chain",1,false,true],[500,true,"chain",1,false,true],[450,true,"chain",1,false,false],[380,true,"chain",1,false,true],[470,true,"chain",1,false,false],[540,true,"reply",1,false,true],[650,true,"chain",1,false,true],[450,true,"chain",1,false,true],[510,true,"flip",1,false,true],[310,true,"chain",1,false,true]]','01e4d681f2574e32a0bc46a7d0f29614','','[[20, 0], [0, 0]]',NULL);
INSERT INTO "replays" VALUES(2,'2026-12-31T14:16:50+00:00','quick','quick-easy','won',500,'{
"format":"speed-replay",
"version":1,
"env_version":0,
"rules":{"rounds_to_win":1,"wrap":true,"same_rank":true,"flip_pause_ms":700,"hold_limit_ms":5000,"countdown":false,"dead_table":"draw"},
"tick_ms":10,
"deal":{"seed":266705242392203,"game":0,"episode":0,"deck":null},
"players":[{"name":"You","reflexes":null},{"name":"quick-easy","reflexes":"1500ms"}],
"end_ms":27670,
"ending":"won",
"winner":0,
"throws":[[0,1,0,0,1390],[570,0,0,1,580],[1040,0,1,1,1050],[1390,1,3,0,2880],[1690,0,3,1,1700],[2240,0,0,0,2250],[2880,1,2,1,4660],[2930,0,0,0,2940],[4660,1,3,1,6300],[6300,1,2,0,7740],[7740,1,2,0,9190],[9190,1,2,1,10420],[10420,1,0,1,11760],[11760,1,4,1,13500],[14200,1,4,0,15820],[14840,0,3,0,14850],[15340,0,2,0,15350],[15620,0,3,1,15630],[15820,1,0,0,17530],[16210,0,0,0,16220],[16710,0,2,1,16720],[17420,0,1,0,17430],[17530,1,2,0,18960],[17920,0,4,0,17930],[18370,0,2,0,18380],[18750,0,2,1,18760],[18960,1,3,0,20410],[19220,0,4,1,19230],[19740,0,4,1,19750],[20390,0,3,1,20400],[20410,1,3,0,22090],[20890,0,1,0,20900],[21350,0,0,0,21360],[22060,1,3,0,23440],[23440,1,0,1,24860],[25560,1,2,1,27310],[27310,1,1,1,28610],[27660,0,2,1,27670]]
}
','[]','[[470,true,"chain",1,false,false],[650,true,"chain",1,false,true],[550,true,"chain",0,false,true],[690,true,"chain",0,false,true],[650,true,"flip",0,false,true],[500,true,"chain",null,false,false],[280,true,"chain",null,false,false],[590,true,"chain",null,false,false],[500,true,"chain",null,false,false],[710,true,"chain",0,false,true],[500,true,"chain",0,false,false],[450,true,"chain",0,false,true],[380,true,"chain",1,false,true],[470,true,"chain",1,false,false],[520,true,"chain",1,false,false],[650,true,"chain",1,false,true],[490,true,"reply",0,true,true],[460,true,"chain",0,false,true],[360,true,"reply",1,false,true]]','063a148d500c44ea9615b46bc6e6ef86','','[[20, 0], [0, 0]]',NULL);
INSERT INTO "replays" VALUES(3,'2026-12-31T14:16:50+00:00','quick','champion-2@793ms,chain=563,jitter=0.291,spread=lognormal','lost',510,'{
"format":"speed-replay",
"version":1,
"env_version":0,
"rules":{"rounds_to_win":1,"wrap":true,"same_rank":false,"flip_pause_ms":700,"hold_limit_ms":5000,"countdown":false,"dead_table":"draw"},
"tick_ms":10,
"deal":{"seed":7,"game":0,"episode":0,"deck":null},
"players":[{"name":"You","reflexes":null},{"name":"champion-2","reflexes":"793ms,chain=563,jitter=0.291,spread=lognormal"}],
"end_ms":17440,
"ending":"won",
"winner":1,
"throws":[[0,1,2,0,670],[570,0,3,0,580],[670,1,1,0,1740],[1740,1,2,0,2190],[2190,1,3,0,2930],[2930,1,3,1,3340],[3340,1,2,1,3840],[3840,0,0,1,3850],[3840,1,3,1,4380],[5040,0,0,1,5050],[5750,1,0,1,6420],[6340,0,0,0,6350],[6420,1,4,1,6950],[6950,1,3,1,7430],[7240,0,0,1,7250],[7430,1,1,1,7960],[7610,0,4,1,7620],[7960,1,0,1,8320],[8320,1,4,0,8670],[8950,0,1,1,8960],[8960,1,1,1,9700],[9450,0,3,0,9460],[10400,0,1,1,10410],[10410,1,3,1,10820],[10820,1,3,0,11300],[11300,1,3,1,11580],[11350,0,0,1,11360],[11580,1,3,0,12580],[11800,0,3,1,11810],[12180,0,0,1,12190],[12650,0,3,1,12660],[12660,1,0,1,13510],[13180,0,0,1,13190],[13820,0,1,1,13830],[13830,1,0,1,14390],[14870,0,4,1,14880],[15580,1,2,1,16330],[16080,0,3,0,16090],[16330,1,1,1,16700],[16400,0,0,0,16410],[16700,1,4,1,17440],[16880,0,2,0,16890]]
}
','[]','[[500,false,"reply",1,false,false],[670,true,"reply",1,false,false],[600,true,"flip",null,false,false],[70,false,"chain",1,false,true],[180,false,"reply",1,false,true],[340,false,"reply",1,false,false],[500,true,"chain",0,false,false],[710,true,"reply",1,false,true],[540,true,"reply",1,false,true],[450,true,"chain",1,false,false],[380,true,"chain",1,false,true],[470,true,"chain",1,false,false],[530,true,"chain",1,false,true],[640,true,"chain",1,false,false],[490,true,"reply",1,false,true],[510,true,"flip",null,false,false],[240,false,"chain",null,false,false],[480,true,"chain",0,false,true]]','5fdf2839f09d4798a1a271d3f9922fa9','','[[16, 0], [0, 0]]',NULL);
INSERT INTO "replays" VALUES(4,'2026-12-31T14:16:50+00:00','quick',NULL,'won',NULL,'{
"format":"speed-replay",
"version":1,
"env_version":0,
"rules":{"rounds_to_win":1,"wrap":true,"same_rank":false,"flip_pause_ms":700,"hold_limit_ms":5000,"countdown":false,"dead_table":"draw"},
"tick_ms":10,
"deal":{"seed":116834021331937,"game":0,"episode":0,"deck":null},
"players":[{"name":"Ann","reflexes":null},{"name":"Zo\u00eb","reflexes":null}],
"end_ms":32300,
"ending":"won",
"winner":0,
"throws":[[570,0,0,0,580],[1880,0,4,0,1890],[2150,1,4,0,3150],[2290,0,2,0,2300],[2800,0,0,1,2810],[3310,0,1,0,3320],[3520,1,4,0,4520],[3680,0,3,0,3690],[4270,0,0,0,4280],[4770,0,4,0,4780],[4780,1,1,0,5780],[5470,0,0,1,5480],[5920,0,0,0,5930],[6910,1,2,0,7910],[9510,1,0,0,10510],[11500,1,1,0,12500],[13120,0,3,0,13130],[13340,0,3,1,13350],[14010,0,2,1,14020],[14430,0,4,1,14440],[15030,0,1,1,15040],[15500,0,0,1,15510],[15800,0,4,1,15810],[16820,1,4,1,17820],[18280,1,4,1,19280],[20560,1,4,0,21560],[22220,1,3,0,23220],[25080,0,3,0,25090],[25310,1,1,0,26310],[27220,1,4,1,28220],[28980,1,4,0,29980],[29030,0,2,1,29040],[30890,1,0,1,31890],[32290,0,1,1,32300]]
}
','[]',NULL,'a4ea961d98d9402eb041cb3c33546072','','[[20, 0], [10, 0]]','["Ann", "Zo\u00eb"]');
CREATE TABLE seen (seed TEXT PRIMARY KEY);
INSERT INTO "seen" VALUES('186174857167954');
INSERT INTO "seen" VALUES('266705242392203');
INSERT INTO "seen" VALUES('7');
INSERT INTO "seen" VALUES('116834021331937');
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('profile_name','"Ann"');
INSERT INTO "settings" VALUES('knows_the_game','true');
INSERT INTO "settings" VALUES('card_back','"blue"');
INSERT INTO "settings" VALUES('same_rank','false');
INSERT INTO "settings" VALUES('even_quick_ms','547');
INSERT INTO "settings" VALUES('even_classic_ms','547');
INSERT INTO "settings" VALUES('far_profile','2');
INSERT INTO "settings" VALUES('slowed_seat','1');
INSERT INTO "settings" VALUES('tap_style','"one_tap"');
CREATE INDEX games_by_time ON games (played_at);
COMMIT;
