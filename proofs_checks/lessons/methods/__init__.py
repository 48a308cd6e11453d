"""The methods of a textbook. Each writes on a board the lines that show a fact, or raises NoWay."""
