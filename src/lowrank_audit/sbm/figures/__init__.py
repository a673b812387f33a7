"""Figures for the block model. The paper has none, so all are ours.

The plot stage calls each `@figure` function with a Matplotlib figure and the tables that it
`reads`. The function draws, and returns the numbers drawn, which are saved as the figure's CSV.
"""
