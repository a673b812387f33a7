"""k-means, the comparison for the paper's ClusterByDistance."""

import numpy as np


def kmeans(points: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    from sklearn.cluster import KMeans

    return KMeans(k, n_init=10, random_state=int(rng.integers(2**31))).fit_predict(points)
