# Measured on numpy 2.4. `refused` marks what torch.load does not accept under weights_only.
format: 1
library: numpy
harmless: [numpy]
classes:
  numpy.random.(default_rng|Generator):
    role: generator
    params: [seed]
    traits: [refused]
    attributes: {bit_generator: self, state: state}
    methods:
      advance: {effect: seed, params: [seed]}
      random uniform normal standard_normal integers choice permutation permuted beta binomial: draw
      exponential gamma poisson laplace lognormal dirichlet multinomial multivariate_normal: draw
      shuffle: {effect: draw, traits: [in-place]}
  # A generator that is built on one of these keeps all its state there.
  numpy.random.(PCG64|PCG64DXSM|MT19937|Philox|SFC64):
    role: generator
    params: [seed]
    traits: [refused]
    attributes: {state: state}
    methods:
      advance jumped: {effect: seed, params: [seed]}
  numpy.random.RandomState:
    role: generator
    params: [seed]
    traits: [refused]
    methods:
      seed: {effect: seed, params: [seed]}
      get_state: {effect: capture, traits: [refused]}
      set_state: {effect: restore, params: [data]}
      rand randn random uniform normal randint choice permutation beta binomial: draw
      random_sample standard_normal exponential gamma poisson laplace lognormal dirichlet multinomial multivariate_normal: draw
      shuffle: {effect: draw, traits: [in-place]}
functions:
  numpy.random.seed: {effect: seed, params: [seed], of: rng.numpy}
  numpy.random.get_state: {effect: capture, of: rng.numpy, traits: [refused]}
  numpy.random.set_state: {effect: restore, params: [data], of: rng.numpy}
  numpy.random.(rand|randn|random|uniform|normal|beta|binomial): {effect: draw, of: rng.numpy}
  numpy.random.(random_sample|standard_normal|exponential|gamma|poisson|laplace|lognormal|dirichlet|multinomial|multivariate_normal):
    {effect: draw, of: rng.numpy}
  numpy.random.(randint|choice|permutation): {effect: draw, of: rng.numpy, traits: [picks]}
  numpy.random.shuffle: {effect: draw, of: rng.numpy, traits: [picks, in-place]}
  numpy.(mean|average|median|sum|std|min|max|cos|exp|sqrt|array|asarray|zeros|ones|float32|float64|int64):
    {effect: value, traits: [refused]}
