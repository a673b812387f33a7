"""The claims of Mao and Zhang, in our own words."""
