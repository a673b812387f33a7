"""The decision procedure behind `decide`: orders of growth as linear programs."""
