"""Mixed models: eta = offset + X beta + Z b, with b ~ N(0, Sigma) in each group.

`ordering` and `layout` find the sparsity of G = Z'WZ, and `elimination` solves with it. `laplace` and `quadrature`
give the likelihood with its exact gradient, `optimiser` climbs it, and `solver` is the way in.
"""
