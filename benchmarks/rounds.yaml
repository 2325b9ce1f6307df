# Rounds of repositories for the first-sight benchmark. Each is scored once before anyone reads its misses; from then on
# it counts as tuned. The restores were chosen from a text search, before linting, and are model-labelled.
#
# kind      script: one plain loop; framework: classes, registries, hooks or configs; library: built on Lightning,
#           transformers or accelerate
# files     what is linted
# restores  the statements that are taken out, one at a time

- - repository: LTH14/mar
    commit: fe470ac24afbee924668d8c5c83e9fec60af3a73
    kind: script
    files: [main_mar.py, util/misc.py]
    restores: [main_mar.py:247, main_mar.py:248]
  - repository: NVIDIA/BigVGAN
    commit: 7d2b454564a6c7d014227f635b7423881f14bdac
    kind: script
    files: [train.py]
    restores: [train.py:137, train.py:157]
  - repository: kekmodel/FixMatch-pytorch
    commit: 040be3b8950300b052f810df31a0c6c09561e09f
    kind: script
    files: [train.py]
    restores: [train.py:273, train.py:275]
  - repository: XPixelGroup/BasicSR
    commit: 8d56e3a045f9fb3e1d8872f92ee4a4f07f886b0a
    kind: framework
    files: [basicsr/train.py, basicsr/models/base_model.py]
    restores: [basicsr/models/base_model.py:363, basicsr/train.py:129]
  - repository: KaiyangZhou/Dassl.pytorch
    commit: c61a1b570ac6333bd50fb5ae06aea59002fb20bb
    kind: framework
    files: [tools/train.py, dassl/engine/trainer.py, dassl/utils/torchtools.py]
    restores: [dassl/utils/torchtools.py:147, dassl/utils/torchtools.py:151]
  - repository: salesforce/LAVIS
    commit: 506965b9c4a18c1e565bd32acaccabe0198433f7
    kind: framework
    files: [train.py, lavis/runners/runner_base.py]
    restores: [lavis/runners/runner_base.py:651, lavis/runners/runner_base.py:655]
  - repository: Pointcept/Pointcept
    commit: d74c646db6abec569d0f23e0c34e7ddfce142789
    kind: framework
    files: [tools/train.py, pointcept/engines/hooks/misc.py]
    restores: [pointcept/engines/hooks/misc.py:267, pointcept/engines/hooks/misc.py:270]
  - repository: lyuwenyu/RT-DETR
    commit: 068dfde65f2667ad6555883c69d73de886518cad
    kind: framework
    files: [rtdetr_pytorch/tools/train.py, rtdetr_pytorch/src/solver/solver.py]
    restores: [rtdetr_pytorch/src/solver/solver.py:112, rtdetr_pytorch/src/solver/solver.py:116]
  - repository: MIC-DKFZ/nnUNet
    commit: 0e495086eb108ff79afe106291e8c15bd2f2bc3a
    kind: framework
    files: [nnunetv2/run/run_training.py, nnunetv2/training/nnUNetTrainer/nnUNetTrainer.py]
    restores:
      - nnunetv2/training/nnUNetTrainer/nnUNetTrainer.py:1236
      - nnunetv2/training/nnUNetTrainer/nnUNetTrainer.py:1253
  - repository: sihyun-yu/REPA
    commit: 67f714503e3892f993844aab088ffc5791c92613
    kind: library
    files: [train.py]
    restores: [train.py:240, train.py:242]
