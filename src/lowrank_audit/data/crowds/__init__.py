"""Methods that aggregate workers' votes into answers, for the `crowd` task.

`methods` fits them and chooses among them. Throughout, k is the number of classes.
"""
