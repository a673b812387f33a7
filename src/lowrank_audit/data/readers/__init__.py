"""From files to graphs, matrices and votes. A reader notes each choice that it makes."""
