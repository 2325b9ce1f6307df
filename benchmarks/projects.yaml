# The projects that the benchmarks run on. None of their code is committed or run.

# PyPI releases, installed without dependencies. These six are also the corpus of the speed benchmark.
speed_releases:
  accelerate: 1.16.0
  litgpt: 0.5.13
  open_clip_torch: 4.3.0
  timm: 1.0.32
  torchtitan: 0.3.0
  torchtune: 0.6.1

other_releases:
  coqui-tts-trainer: 0.4.0
  denoising-diffusion-pytorch: 2.3.4
  ultralytics: 8.4.190

# GitHub repositories. Under --checkouts, each is the folder <name>@<first 8 digits of the commit>.
checkouts:
  - {repository: facebookresearch/ConvNeXt, commit: 048efcea897d999aed302f2639b6270aedf8d4c8}
  - {repository: facebookresearch/DiT, commit: ed81ce2229091fd4ecc9a223645f95cf379d582b}
  - {repository: facebookresearch/deit, commit: 7e160fe43f0252d17191b71cbb5826254114ea5b}
  - {repository: facebookresearch/detr, commit: 29901c51d7fe8712168b8d0d64351170bc0f83e0}
  - {repository: facebookresearch/dino, commit: 7c446df5b9f45747937fb0d72314eb9f7b66930a}
  - {repository: facebookresearch/mae, commit: efb2a8062c206524e35e47d04501ed4f544c0ae8}
  - {repository: facebookresearch/moco, commit: 132aea9da9bb995a411c915c0420be3db62052f3}
  - {repository: huggingface/accelerate, commit: 16cb6eb80dd9aa8b4df1a63ef57863e455d53b83}
  - {repository: huggingface/accelerate, commit: bf3cd30a66d8753dd385b17f19dfa53352dc05e2}
  - {repository: huggingface/diffusers, commit: 58eb52c0803ea9af3abec60841c2a093bdf1f951}
  - {repository: huggingface/diffusers, commit: 675ef1ffbd207676d9e6d9c411289ad7d873d7fc}
  - {repository: huggingface/diffusers, commit: cd1b8d7ca8de01aa58476eb311a45091b423358e}
  - {repository: huggingface/pytorch-image-models, commit: aa4b5850c1543fa488abf260f18390eda46cf85d}
  - {repository: karpathy/nanoGPT, commit: 3adf61e154c3fe3fca428ad6bc3818b27a3b8291}
  - {repository: microsoft/Swin-Transformer, commit: f82860bfb5225915aca09c3227159ee9e1df874d}
  - {repository: pytorch/examples, commit: 77f55b912142e11fcfdf5b530231fb9c52f181e8}
  - {repository: ultralytics/yolov5, commit: 5081342f04fb287fc2e5f2b5a4e06752b7937b1c}
  - {repository: volcengine/verl, commit: b178a3cd56f58b2d502255daba591e92833930a7}
  - {repository: volcengine/verl, commit: c04e8a27a5e588c8dd96cc0e427da57216b45cb1}

# The real trainers that are known to take longest. The speed benchmark fetches them into its corpus folder.
slow_trainers:
  - repository: LibreYOLO/libreyolo
    commit: c41461e622def50d0f91e5f4d11fc43d2746ba93
    file: libreyolo/training/trainer.py
  - repository: facebookresearch/detectron2
    commit: 02b5c4e295e990042a714712c21dc79b731e8833
    file: detectron2/engine/defaults.py
  - repository: huggingface/lerobot
    commit: 7427f31801f944f5ec9ce53cda02862ce7d1638b
    file: src/lerobot/scripts/lerobot_train.py
