format: 1
library: acme
classes:
  acme.ShardLoader:
    role: loader
    params: [shards, batch_size]
    traits: [stateful]
    methods:
      position: capture
      seek: {effect: restore, params: [position], use: {data: position}}
  acme.Checkpoints:
    role: manager
    methods:
      track: register
      write: {effect: save_registered, params: [folder, extra], use: {path: folder, data: extra}}
      read: {effect: load_registered, params: [folder], use: {path: folder}}
functions:
  acme.distribute: same
  acme.prefetch: lazy
