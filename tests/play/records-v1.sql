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
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('rules','"classic"');
INSERT INTO "settings" VALUES('opponent','"hard"');
INSERT INTO "settings" VALUES('four_colour','true');
INSERT INTO "settings" VALUES('reaction_ms','null');
COMMIT;
