"""The methods of a textbook. Each takes a board and a fact, and writes the lines that show it or raises NoWay."""
