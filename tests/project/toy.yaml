format: 1
library: toy
functions:
  builtins.TRAIN: fit
  builtins.RESTORE: restore
  builtins.ALONE: {effect: note, of: optimize}
