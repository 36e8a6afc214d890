"""The strongest player, which uses exact tables in the endgames and a search everywhere else.

player        the `Expert`, and the file that holds its tables and its weights
choosing      whether a table or the search values a board, and how deep the search goes
tables        exact solutions of formations, pruned to the positions that play comes to
solves        the solves behind them, in some of which the large tiles slide
the_t         the way from five large tiles to a 65536, and the search between its waypoints
t_solves      the solves behind those waypoints
on_the_spot   solutions of the endgames that the file lacks
risks         the value that the search gives to any board
chains        how a board with a chain is seen, and where its weights are
survival      its stored survival rates, which finish a game that is cut short
learning      the kernels by which the risks are learned
lessons       the boards that they are learned from
training      the program that makes the file
"""
