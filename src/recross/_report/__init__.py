"""Results for people to read: the HTML report and the terminal."""
