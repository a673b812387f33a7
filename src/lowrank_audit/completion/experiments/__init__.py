"""The simulations. Editing one file here reruns only the experiments in it."""
