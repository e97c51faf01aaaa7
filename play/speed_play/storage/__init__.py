"""What is kept between launches: profiles, with their records, saved games, settings and opponents."""
