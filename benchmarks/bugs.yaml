# Publicly fixed resume bugs. Their repositories were found by searching for symptoms, with no regard to what has a rule,
# and nothing was linted before the list was closed. Kinds and descriptions are model-labelled, from reading each fix.
#
# before, after  the commits on each side of the fix
# files          what is linted
# fault          the file in which a finding must stand, or to which it must point
# kind           the name of the rule for the cause, or `other`
# source         the report or the fix, whose authors have the credit for finding the bug

- repository: metagene-ai/metagene-pretrain
  before: 1f3c01928215dd83326bf8fe73424955e5190f3d
  after: e78607945da5358158323ee5bda4ddfed2cd3952
  files: [train/litgpt/pretrain.py]
  fault: train/litgpt/pretrain.py
  kind: loader-not-saved
  why: The loader's entry is set to None for the length of each save, so a resume reads the data from its start.
  source: https://github.com/metagene-ai/metagene-pretrain/pull/14

- repository: yuxumin/PoinTr
  before: f23732556274dc4a301d9a18deb851b669fcd5de
  after: 7b411c2aa50412f3c7b65923104681c05fe9e38e
  files: [main.py, tools/runner.py, tools/builder.py]
  fault: tools/builder.py
  kind: scheduler-not-saved
  why: The scheduler is in no checkpoint and is built without the epoch, so the rate starts its schedule again.
  source: https://github.com/yuxumin/PoinTr/issues/90

- repository: RangiLyu/nanodet
  before: 4f588322818333ed13d8017aa6cd1ef5bd11b0b4
  after: 81c89749b6dba4a5a8b4426d844c8a2595eef38a
  files: [tools/train.py, nanodet/trainer/task.py]
  fault: nanodet/trainer/task.py
  kind: scheduler-not-saved
  why: The module steps a scheduler that it never hands to Lightning, so the checkpoint lacks it and its count starts
    over.
  source: https://github.com/RangiLyu/nanodet/commit/81c89749b6dba4a5a8b4426d844c8a2595eef38a

- repository: facebookresearch/neural-rewriter
  before: 8e7ca7db6236f5a0d0c93b2091eca56599f5bf2f
  after: cdb38dc700d714880aa1a58d492250c772b0da02
  files: [src/run_jsp.py, src/models/BaseModel.py]
  fault: src/models/BaseModel.py
  kind: attribute-not-saved
  why: The decayed learning rate is a plain attribute of the model, and a resume takes the first rate from the options.
  source: https://github.com/facebookresearch/neural-rewriter/pull/6

- repository: facebookresearch/neural-rewriter
  before: cdb38dc700d714880aa1a58d492250c772b0da02
  after: 6e595573fac3b090b24612306a8347f01c9e5d1a
  files: [src/run_jsp.py, src/models/model_utils/supervisor.py]
  fault: src/models/model_utils/supervisor.py
  kind: counter-not-restored
  why: The step that names each checkpoint starts at 0 again, so new checkpoints replace old ones or are pruned as the
    oldest.
  source: https://github.com/facebookresearch/neural-rewriter/commit/6e595573fac3b090b24612306a8347f01c9e5d1a

- repository: tianyic/only_train_once_personal_footprint
  before: f0deef8cdd896b98e24fc9660d3b2f1117448dcf
  after: d953230c4c94fb634b00d145286dc7953cee8514
  files: [only_train_once/__init__.py, only_train_once/graph/graph.py]
  fault: only_train_once/graph/graph.py
  kind: other
  why: The optimizer's parameter groups come in no fixed order, so its saved state does not fit the next process.
  source: https://github.com/tianyic/only_train_once_personal_footprint/pull/11

- repository: open-lm-engine/lm-engine
  before: 703b11d97378c511dae53dc3b01244ace67e6152
  after: 02ac274fd3ea5b38b6569b470977527ca7ce7982
  files: [dolomite_engine/pretrain.py, dolomite_engine/checkpointing/lr_scheduler.py]
  fault: dolomite_engine/checkpointing/lr_scheduler.py
  kind: resume-path-error
  why: The call that rebuilds the scheduler on a resume leaves out a required argument.
  source: https://github.com/open-lm-engine/lm-engine/pull/162

- repository: open-lm-engine/lm-engine
  before: d50f06e69e7074e1e02d3f4e2d6b4aa0f4136171
  after: 99dc876d5299fc4293f3d6159eccfbe47055e40b
  files: [lm_engine/distill.py, lm_engine/pretrain.py, lm_engine/checkpointing/__init__.py]
  fault: lm_engine/checkpointing/__init__.py
  kind: other
  why: The saved options of a distillation run are parsed by the class for plain training, which refuses their extra
    fields.
  source: https://github.com/open-lm-engine/lm-engine/pull/250

- repository: IntelLabs/distiller
  before: 9cde6630f62e50f375ff51d3e078f1999ce42c10
  after: 22e4a6ab5c26f5de17d9806062df06ec07790d57
  files: [examples/classifier_compression/compress_classifier.py]
  fault: examples/classifier_compression/compress_classifier.py
  kind: restored-then-overwritten
  why: The compression scheduler is restored with its pruning masks, and then a new one is built in its place.
  source: https://github.com/IntelLabs/distiller/pull/76

- repository: IntelLabs/distiller
  before: 59cd262bb726ec1831e438be7daed69c80e3e31f
  after: 1520e55509fd24303398fda438c93f0df21b84e8
  files: [examples/classifier_compression/compress_classifier.py, distiller/apputils/checkpoint.py]
  fault: distiller/apputils/checkpoint.py
  kind: saved-not-restored
  why: The optimizer's state is written to each checkpoint and never loaded, so momentum and the rate start over.
  source: https://github.com/IntelLabs/distiller/issues/145

- repository: hirofumi0810/neural_sp
  before: 77946d4b4a88c11726f6bacf464bda03ce2c1c46
  after: 3ddeb4db5945cb2e4014ca8c73f04545752bc735
  files: [neural_sp/bin/asr/train.py, neural_sp/trainers/lr_scheduler.py]
  fault: neural_sp/trainers/lr_scheduler.py
  kind: other
  why: The restore moves the optimizer's state to a GPU whatever the device of the run, so a run on the CPU cannot
    resume.
  source: https://github.com/hirofumi0810/neural_sp/commit/3ddeb4db5945cb2e4014ca8c73f04545752bc735

- repository: hirofumi0810/neural_sp
  before: 17ffccc6d25b874f3e7932dd8fa12a469eeae8ca
  after: 1c0d6fad09c9df6f146fae8cd615e812d8018898
  files: [neural_sp/bin/asr/train.py]
  fault: neural_sp/bin/asr/train.py
  kind: other
  why: The saved options replace those of the launch, the local rank among them, so every process resumes as rank 0.
  source: https://github.com/hirofumi0810/neural_sp/commit/1c0d6fad09c9df6f146fae8cd615e812d8018898

- repository: tail-unica/hopwise
  before: e42a9fad1854a25bd6901232adef4fa618939dfb
  after: 385cd832c53753b3099654c8aac28346a06a6485
  files: [hopwise/cli.py, hopwise/trainer/trainer.py, hopwise/quick_start/quick_start.py]
  fault: hopwise/quick_start/quick_start.py
  kind: saved-not-restored
  why: A resume loads the weights but never calls the trainer's own restore, so the optimizer, the epoch and the best
    score start over.
  source: https://github.com/tail-unica/hopwise/issues/185

- repository: Mikubill/naifu
  before: 5be74d75f949179ef3a09dda6bee5ebd7bd6a675
  after: 538b03b9f624c4955092ab5876fc5a338fd4567b
  files: [trainer.py, modules/train_lycoris.py]
  fault: modules/train_lycoris.py
  kind: other
  why: The save renames the adapter's parameters, and the load undoes that with one underscore too many.
  source: https://github.com/Mikubill/naifu/commit/538b03b9f624c4955092ab5876fc5a338fd4567b

- repository: facebookresearch/ParlAI
  before: 8efba770f7f34fd8a1b62f93e4dcc9f6ff2d7b60
  after: cdd540a5a54f342b405542c60b2530ae692dd790
  files: [parlai/scripts/train_model.py, parlai/core/torch_agent.py]
  fault: parlai/core/torch_agent.py
  kind: other
  why: The file of the best model takes precedence over the latest checkpoint, so a resume pairs older weights with
    newer progress.
  source: https://github.com/facebookresearch/ParlAI/pull/1837

- repository: facebookresearch/ParlAI
  before: dd099afb20dc7ff8627d113fa8148562db514721
  after: 80f1f7b97d0b1d95cddf42e80f1595ad5f026718
  files: [parlai/scripts/train_model.py]
  fault: parlai/scripts/train_model.py
  kind: counter-not-restored
  why: The count of training steps is not saved, so the logged curves begin at step 0 again.
  source: https://github.com/facebookresearch/ParlAI/pull/2376

- repository: PrimeIntellect-ai/prime-rl
  before: 2ffe374e020a64b046f8fc3e7dcbb5278788d83e
  after: e229a286f29e506af46a3b90a6ea9dc203899155
  files:
    - src/prime_rl/orchestrator/orchestrator.py
    - src/prime_rl/orchestrator/train_source.py
    - src/prime_rl/orchestrator/ckpt.py
  fault: src/prime_rl/orchestrator/ckpt.py
  kind: loader-not-saved
  why: The checkpoint holds the progress counters but not the position in the training tasks, so they are dealt from the
    start again.
  source: https://github.com/PrimeIntellect-ai/prime-rl/pull/3164

- repository: PrimeIntellect-ai/prime-rl
  before: e6d2b3f252cd2e5baa88481240aba8145ebd9bd4
  after: 967fbf25efbeb8c831881a7b611d24218d3a0911
  files: [src/prime_rl/trainer/sft/train.py]
  fault: src/prime_rl/trainer/sft/train.py
  kind: load-after-iter
  why: The iterator is made before the loader's state is loaded, so its workers read from the first row.
  source: https://github.com/PrimeIntellect-ai/prime-rl/pull/3332

- repository: EveryVoiceTTS/EveryVoice
  before: e210c065baa2f976c6dce80bc0ea3f37e66bfce3
  after: c44e6ef862f30898b99cde2d75aa677823d1038d
  files: [everyvoice/base_cli/helpers.py]
  fault: everyvoice/base_cli/helpers.py
  kind: other
  why: The checkpoint's config, from which the save strips all paths, replaces that of the launch, so the resumed run
    loses its vocoder.
  source: https://github.com/EveryVoiceTTS/EveryVoice/commit/c44e6ef862f30898b99cde2d75aa677823d1038d

- repository: EveryVoiceTTS/EveryVoice
  before: 2c0c8b0a89481560c3c0715df8b32350c0201dd5
  after: 095aeb3d61452cc48bca704b570ca5dfabd532b3
  files: [everyvoice/base_cli/helpers.py]
  fault: everyvoice/base_cli/helpers.py
  kind: other
  why: The checkpoint is read with no map_location, so one that was written on a GPU cannot be resumed without one.
  source: https://github.com/EveryVoiceTTS/EveryVoice/commit/095aeb3d61452cc48bca704b570ca5dfabd532b3

- repository: YU1ut/MixMatch-pytorch
  before: 2df6c279a2106a9b87963c9350c70b7efbbb0e79
  after: f0aeee241aac64eed3328df119df9fa92313286f
  files: [train.py]
  fault: train.py
  kind: resume-path-error
  why: The resume opens its log under the checkpoint's own path, which it has just asserted to be a file.
  source: https://github.com/YU1ut/MixMatch-pytorch/pull/18

- repository: fishaudio/Bert-VITS2
  before: f7db8c997abfd26bb0d0031d1c083e539e9c10e1
  after: 1791d9240af0eb5eff8df30285db7a435183b5b0
  files: [train_ms.py]
  fault: train_ms.py
  kind: other
  why: Schedulers get the resumed epoch as last_epoch over optimizers that were not loaded, and raise for want of
    initial_lr.
  source: https://github.com/fishaudio/Bert-VITS2/commit/1791d9240af0eb5eff8df30285db7a435183b5b0

- repository: facebookresearch/fairseq2
  before: a6bd89b1fd6ce606596b75f34abb53e94c8b66af
  after: fa96341d845df3f0ef67f74117343c7c8708224b
  files: [src/fairseq2/recipes/trainer.py]
  fault: src/fairseq2/recipes/trainer.py
  kind: reseed-after-restore
  why: The generators are restored with the trainer's state, and seeded again when the loop begins.
  source: https://github.com/facebookresearch/fairseq2/pull/1038

- repository: donnyyou/torchcv
  before: a77f65c90bc026ca676d7b9e0d0b19fd520a7025
  after: e17c12168bab4f70e2b0f28ea6f2df8ee75e4272
  files: [main.py, methods/seg/fcn_segmentor.py, methods/tools/runner_helper.py, methods/tools/controller.py]
  fault: methods/tools/controller.py
  kind: restored-then-overwritten
  why: The runner restores its counters and best scores as it is built, and the controller then sets them all to 0.
  source: https://github.com/donnyyou/torchcv/commit/e17c12168bab4f70e2b0f28ea6f2df8ee75e4272

- repository: sacdallago/biotrainer
  before: 5b1c058a12719b2ad37db999c3159bcfd9bcefae
  after: 70f5755948c8677ba533e67f9fd68c2cc791b42f
  files: [biotrainer/trainers/trainer.py, biotrainer/solvers/solver.py]
  fault: biotrainer/solvers/solver.py
  kind: other
  why: The resume cuts a suffix that the saves no longer use from the names of checkpoints, and fails to read the rest
    as a number.
  source: https://github.com/sacdallago/biotrainer/commit/70f5755948c8677ba533e67f9fd68c2cc791b42f

- repository: lopuhin/transformer-lm
  before: 04124a83f9a3249fee13cc95bbaf555ed836da28
  after: b10a31491c658390b0eec0e851b2c1f0a8b28b53
  files: [lm/main.py]
  fault: lm/main.py
  kind: other
  why: Every rank reads the checkpoint with no map_location, so all of them load it onto the GPU that wrote it.
  source: https://github.com/lopuhin/transformer-lm/issues/21

- repository: tyshiwo1/DiM-DiffusionMamba
  before: bccbceccc296e74072c0953260ca0800dca62b97
  after: dbe0ba7fde1e5a8077faeb65d985f8f16e28fb2b
  files: [train_ldm_discrete.py, utils.py]
  fault: train_ldm_discrete.py
  kind: scheduler-not-saved
  why: The scheduler is neither prepared by accelerate nor written beside its state, and the load passes over the
    missing file.
  source: https://github.com/tyshiwo1/DiM-DiffusionMamba/issues/5

- repository: voicepaw/so-vits-svc-fork
  before: 12d1ba2a45f696dd696792ccb4a543419a9c347c
  after: 00b9f4acd005cdb801b3f41df6e25b0b8799d631
  files: [src/so_vits_svc_fork/train.py, src/so_vits_svc_fork/utils.py]
  fault: src/so_vits_svc_fork/utils.py
  kind: latest-by-string-sort
  why: Checkpoints are named by an unpadded step, and the last in text order is taken for the newest.
  source: https://github.com/voicepaw/so-vits-svc-fork/pull/64

- repository: jwyang/faster-rcnn.pytorch
  before: 309319998760927be35adb90747087da1da75e1f
  after: b4d4c5246898e62ac957ce949b025a8bf64cd599
  files: [trainval_net.py]
  fault: trainval_net.py
  kind: state-on-wrong-device
  why: The optimizer is loaded while the model is on the CPU, so its state stays there when the model moves.
  source: https://github.com/jwyang/faster-rcnn.pytorch/issues/329

- repository: e-bug/volta
  before: 6625df6f8b2b1c2cdc7659af829c709ec102e3cc
  after: e17eb9884ae2ec19a8c301e998ebab09116b6bdb
  files: [train_task.py, volta/train_utils.py]
  fault: volta/train_utils.py
  kind: key-mismatch
  why: The default of a get() reads an old key that no save writes, and it is evaluated even when the new key is there.
  source: https://github.com/e-bug/volta/issues/8
