"""The audit of Mao and Zhang's paper on vanilla SVD in the stochastic block model (SBM).

In the model, each of n vertices joins one of k clusters at random. Two vertices are joined with
probability p inside a cluster, and q < p across. The package uses the paper's notation:

    Ĝ, G, E     the adjacency matrix, its mean given the clusters, and the noise Ĝ − G
    P           the projection on the eigenvectors of Ĝ's k largest eigenvalues
    ρ(u)        vertex u's point in the embedding, P Ĝᵤ
    σ², μ, Δ    numbers that depend on n, k, p and q (quantities.py)
    ψ, φ, F     the proof's polynomials ψ and φ = ψʳ, and F = ψ(G) (spectrum.py)

model.py draws graphs and algorithm.py clusters them; `lowrank-audit cluster` uses both too. The
rest is what any paper's folder declares (docs/your-paper.md). docs/sbm.md explains the designs.
"""
