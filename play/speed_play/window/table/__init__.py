"""Playing at the table: input becomes intents, intents go to the engine, and drawing reads the result."""
