# Rounds of the first-sight benchmark outside the torch family, in the form of rounds.yaml. The restores were chosen from
# a text search, before linting, and are model-labelled.
#
# kind  jax; keras: trained by `fit`; tensorflow: a loop that is written by hand

- - repository: google/mipnerf
    commit: 84c969e0a623edd183b75693aed72a7e7c22902d
    kind: jax
    files: [train.py]
    restores: [train.py:206]
  - repository: matthias-wright/flaxmodels
    commit: 09bc77215032375d124e3f1eba828dd89c80a850
    kind: jax
    files: [training/resnet/training.py]
    restores: [training/resnet/training.py:274]
  - repository: kvfrans/shortcut-models
    commit: 601004348667094e1b71f30942199759412d4432
    kind: jax
    files: [train.py]
    restores: [train.py:180]
  - repository: uzh-rpg/rpg_public_dronet
    commit: ac19c54bd6ac5a8fd1d220405ecf6f51af55d1f4
    kind: keras
    files: [cnn.py]
    restores: [cnn.py:149]
  - repository: cvjena/semantic-embeddings
    commit: 0d4177422bafbba685fb6a0f976675864f31e09f
    kind: keras
    files: [learn_classifier.py]
    restores: [learn_classifier.py:86]
  - repository: leondgarse/Keras_insightface
    commit: 520a9da966562c650348256f0473add79ded40e7
    kind: keras
    files: [train.py]
    restores: [train.py:68]
  - repository: peteryuX/esrgan-tf2
    commit: 90e8eeced35a677aa80851f185e1227a71fad1ac
    kind: tensorflow
    files: [train_esrgan.py]
    restores: [train_esrgan.py:66]
  - repository: krasserm/super-resolution
    commit: 179320c5cb005f57cd7e126cd8b3b669c793585a
    kind: tensorflow
    files: [train.py]
    restores: [train.py:93]
