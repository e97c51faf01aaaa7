"""What is kept between launches: records, saved games, settings and the chosen opponent."""
