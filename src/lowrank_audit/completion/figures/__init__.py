"""The figures. The `plot` stage calls each `@figure` function with the tables that it `reads`.

The function draws on a matplotlib figure, and returns the numbers for the figure's CSV file.
"""
