-- A records file of schema version 1. Every later version must still read it, so it is never edited.
PRAGMA user_version = 1;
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
    );
INSERT INTO "games" VALUES(1,'2026-01-01T12:00:00+00:00','quick','quick-easy','won',31400,31400,1,1,0,1500,820);
INSERT INTO "games" VALUES(2,'2026-01-01T12:01:00+00:00','quick','quick-easy','lost',42000,NULL,1,0,1,1500,1310);
INSERT INTO "games" VALUES(3,'2026-01-02T09:30:00+00:00','classic','hard','lost',61250,24900,1,1,2,250,540);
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
    );
INSERT INTO "replays" VALUES(1,'2026-01-01T12:00:00+00:00','quick','quick-easy','won',885,'{
"format":"speed-replay",
"version":1,
"env_version":0,
"rules":{"rounds_to_win":1,"wrap":true,"same_rank":false,"flip_pause_ms":700,"hold_limit_ms":5000,"countdown":false,"dead_table":"draw"},
"tick_ms":10,
"deal":{"seed":4,"game":0,"episode":0,"deck":null},
"players":[{"name":"You","reflexes":null},{"name":"quick-easy","reflexes":"1500ms"}],
"end_ms":33900,
"ending":"won",
"winner":0,
"throws":[[0,1,1,0,1790],[860,0,3,0,870],[1790,1,4,1,3190],[3190,1,4,0,4440],[3860,0,1,1,3870],[4440,1,4,1,6170],[5350,0,3,0,5360],[6170,1,3,1,7660],[7210,0,2,1,7220],[7660,1,4,0,8880],[7880,0,2,1,7890],[8460,0,3,1,8470],[8880,1,1,0,10550],[9500,0,3,1,9510],[10230,0,0,1,10240],[10550,1,1,1,12320],[12320,1,0,0,13990],[12360,0,2,0,12370],[13200,0,4,0,13210],[13890,0,3,0,13900],[13990,1,1,0,15510],[14870,0,1,0,14880],[15510,1,2,0,17150],[15850,0,0,0,15860],[17150,1,3,1,18750],[18750,1,1,0,20250],[19670,0,0,1,19680],[20250,1,3,0,21710],[21590,0,0,0,21600],[22990,0,4,0,23000],[24060,0,3,0,24070],[24870,0,1,0,24880],[25490,0,2,0,25500],[26200,1,0,1,27520],[27520,1,4,1,28830],[29530,1,1,0,30730],[30730,1,4,1,32110],[32810,1,3,0,34220],[33890,0,0,0,33900]]
}
','[5000]','[[680,true,"reply",1,false,true],[560,false,"reply",0,false,true],[1050,true,"reply",1,true,false],[670,true,"chain",1,false,true],[580,true,"chain",null,false,false],[410,false,"chain",null,false,false],[730,true,"chain",null,false,false],[310,false,"chain",0,false,false],[840,true,"chain",0,false,false],[690,true,"chain",0,false,false],[980,true,"chain",0,false,true],[980,true,"chain",0,false,true],[930,true,"reply",1,false,true],[1350,true,"reply",0,false,true],[700,true,"flip",null,false,false],[1070,true,"chain",null,false,false],[810,true,"chain",null,false,true],[620,true,"chain",0,false,true],[1200,false,"flip",0,false,true],[1090,true,"flip",0,false,true]]');
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('rules','"classic"');
INSERT INTO "settings" VALUES('opponent','"hard"');
INSERT INTO "settings" VALUES('four_colour','true');
INSERT INTO "settings" VALUES('reaction_ms','null');
COMMIT;
