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

- - repository: facebookresearch/vicreg
    commit: 4e12602fd495af83efd1631fbe82523e6db092e0
    kind: script
    files: [main_vicreg.py]
    restores: [main_vicreg.py:121, main_vicreg.py:123]
  - repository: jaywalnut310/vits
    commit: 2e561ba58618d021b5b8323d3765880f7e0ecfdb
    kind: script
    files: [train.py, utils.py]
    restores: [utils.py:24, train.py:103]
  - repository: victoresque/pytorch-template
    commit: 41dc06f6f8f3f38c6ed49f01ff7d89cd5688adc4
    kind: framework
    files: [train.py, base/base_trainer.py]
    restores: [base/base_trainer.py:135, base/base_trainer.py:149]
  - repository: facebookresearch/sam2
    commit: 2b90b9f5ceec907a1c18123530e92e794ad901a4
    kind: framework
    files: [training/train.py, training/trainer.py]
    restores: [training/trainer.py:433, training/trainer.py:435]
  - repository: RUCAIBox/RecBole
    commit: 7b02be5ec80a88310f2d04a27a82adfcbb5dc211
    kind: framework
    files: [recbole/quick_start/quick_start.py, recbole/trainer/trainer.py]
    restores: [recbole/trainer/trainer.py:324, recbole/trainer/trainer.py:338]
  - repository: NVlabs/imaginaire
    commit: c6f74845c699c58975fd12b778c375b72eb00e8d
    kind: framework
    files: [train.py, imaginaire/trainers/base.py]
    restores: [imaginaire/trainers/base.py:290, imaginaire/trainers/base.py:294]
  - repository: nerfstudio-project/nerfstudio
    commit: 50e0e3c70c775e89333256213363badbf074f29d
    kind: framework
    files: [nerfstudio/scripts/train.py, nerfstudio/engine/trainer.py, nerfstudio/engine/optimizers.py]
    restores: [nerfstudio/engine/trainer.py:433, nerfstudio/engine/optimizers.py:202]
  - repository: kan-bayashi/ParallelWaveGAN
    commit: 86740373ec609cb9fb192d472d2aea125041491a
    kind: framework
    files: [parallel_wavegan/bin/train.py]
    restores: [parallel_wavegan/bin/train.py:174, parallel_wavegan/bin/train.py:182]
  - repository: fudan-generative-vision/hallo
    commit: 8fd7c572a3d43c2a9c1a5473219ce4fc1b6e3ed2
    kind: library
    files: [scripts/train_stage1.py, hallo/utils/util.py]
    restores: [hallo/utils/util.py:811, scripts/train_stage1.py:549]
  - repository: lm-sys/FastChat
    commit: 0e6d3e4beaab66f4d3f93db72541a4abab8af28d
    kind: library
    files: [fastchat/train/train.py, fastchat/train/train_lora.py]
    restores: [fastchat/train/train.py:304, fastchat/train/train_lora.py:196]

- - repository: FoundationVision/LlamaGen
    commit: ce98ec41803a74a90ce68c40ababa9eaeffeb4ec
    kind: script
    files: [autoregressive/train/train_c2i.py]
    restores: [autoregressive/train/train_c2i.py:152, autoregressive/train/train_c2i.py:153]
  - repository: facebookresearch/ijepa
    commit: 52c1ae95d05f743e000e8f10a1f3a79b10cff048
    kind: script
    files: [src/train.py, src/helper.py]
    restores: [src/helper.py:54, src/helper.py:56]
  - repository: open-mmlab/OpenPCDet
    commit: 8cacccec11db6f59bf6934600c9a175dae254806
    kind: framework
    files: [tools/train.py, pcdet/models/detectors/detector3d_template.py]
    restores: [pcdet/models/detectors/detector3d_template.py:402, pcdet/models/detectors/detector3d_template.py:393]
  - repository: facebookresearch/SlowFast
    commit: 287ec0076846560f44a9327e931a5a2360240533
    kind: framework
    files: [tools/train_net.py, slowfast/utils/checkpoint.py]
    restores: [slowfast/utils/checkpoint.py:518, slowfast/utils/checkpoint.py:520]
  - repository: ShiqiYu/OpenGait
    commit: 0efafd4779f127fbce34f22aff301bd82e923da5
    kind: framework
    files: [opengait/main.py, opengait/modeling/base_model.py]
    restores: [opengait/modeling/base_model.py:269, opengait/modeling/base_model.py:281]
  - repository: Janspiry/Palette-Image-to-Image-Diffusion-Models
    commit: 136b29f58d0af6e5db9f3655d2891f5a855fcdaa
    kind: framework
    files: [run.py, core/base_model.py]
    restores: [core/base_model.py:159, core/base_model.py:163]
  - repository: prs-eth/Marigold
    commit: b1dffaaa3f7a2fe406b3bb9dd3c358b30da66060
    kind: framework
    files: [script/depth/train.py, src/trainer/marigold_depth_trainer.py]
    restores: [src/trainer/marigold_depth_trainer.py:678, src/trainer/marigold_depth_trainer.py:680]
  - repository: microsoft/Semi-supervised-learning
    commit: 1ef4cbebcc0b368158315aeb425053858cf6c845
    kind: framework
    files: [train.py, semilearn/core/algorithmbase.py]
    restores: [semilearn/core/algorithmbase.py:419, semilearn/core/algorithmbase.py:426]
  - repository: facebookresearch/co-tracker
    commit: 82e02e8029753ad4ef13cf06be7f4fc5facdda4d
    kind: library
    files: [train_on_kubric.py]
    restores: [train_on_kubric.py:351, train_on_kubric.py:353]
  - repository: bytedance/1d-tokenizer
    commit: 942a96fbdd873780179d1b78d5462911528bf8c8
    kind: library
    files: [scripts/train_titok.py, utils/train_utils.py]
    restores: [utils/train_utils.py:1247, utils/train_utils.py:403]

- - repository: facebookresearch/barlowtwins
    commit: 8e8d284ca0bc02f88b92328e53f9b901e86b4a3c
    kind: script
    files: [main.py, evaluate.py]
    restores: [main.py:109, evaluate.py:114]
  - repository: lmnt-com/diffwave
    commit: 0594106093b8d8c444de8bd8cd26482f653c569f
    kind: script
    files: [src/diffwave/__main__.py, src/diffwave/learner.py]
    restores: [src/diffwave/learner.py:77, src/diffwave/learner.py:79]
  - repository: hkchengrex/Cutie
    commit: ec5cdd4cf16f75c73ad785a2f96fb97dbad4125a
    kind: framework
    files: [cutie/train.py, cutie/model/trainer.py]
    restores: [cutie/model/trainer.py:215, cutie/model/trainer.py:216]
  - repository: JDAI-CV/fast-reid
    commit: c9bc3ceb2f7a6438b62fb515ea3df6d1e999e95d
    kind: framework
    files: [tools/train_net.py, fastreid/engine/defaults.py, fastreid/utils/checkpoint.py]
    restores: [fastreid/engine/defaults.py:258, fastreid/utils/checkpoint.py:133]
  - repository: WenmuZhou/DBNet.pytorch
    commit: e03acf0e6b3b62f7d1dc7e10a6d2587456ac9ea1
    kind: framework
    files: [tools/train.py, base/base_trainer.py]
    restores: [base/base_trainer.py:165, base/base_trainer.py:168]
  - repository: joeynmt/joeynmt
    commit: cdc4d03d430a1b0f29793a0d95743c5e72ae2f6c
    kind: framework
    files: [joeynmt/__main__.py, joeynmt/training.py]
    restores: [joeynmt/training.py:249, joeynmt/training.py:260]
  - repository: Audio-WestlakeU/FullSubNet
    commit: e97448375cd1e883276ad583317b1828318910dc
    kind: framework
    files: [recipes/dns_interspeech_2020/train.py, audio_zen/trainer/base_trainer.py]
    restores: [audio_zen/trainer/base_trainer.py:177, audio_zen/trainer/base_trainer.py:179]
  - repository: cszn/KAIR
    commit: fc1732f4a4514e42ce15e5b3a1e18c828af47a1e
    kind: framework
    files: [main_train_psnr.py, models/model_plain.py, models/model_gan.py]
    restores: [models/model_plain.py:73, models/model_gan.py:83]
  - repository: huggingface/distil-whisper
    commit: cc96130f6e4cc74cab4545f3c6e7e5c204ced871
    kind: library
    files: [training/run_distillation.py]
    restores: [training/run_distillation.py:1559, training/run_distillation.py:1603]
  - repository: lucidrains/audiolm-pytorch
    commit: d65fd151075d304bc7b28dfcb736e179b6020fca
    kind: library
    files: [audiolm_pytorch/trainer.py]
    restores: [audiolm_pytorch/trainer.py:494, audiolm_pytorch/trainer.py:874]

- - repository: HobbitLong/CMC
    commit: 7b227be0b10ef4e526c72af07664f5079ed9ee09
    kind: script
    files: [train_moco_ins.py]
    restores: [train_moco_ins.py:256, train_moco_ins.py:257]
  - repository: AliaksandrSiarohin/first-order-model
    commit: c0274845cb2dd8f0f2fe6da580d97b60fef90c91
    kind: script
    files: [run.py, train.py, logger.py]
    restores: [logger.py:64, logger.py:68]
  - repository: facebookresearch/pycls
    commit: 5719de641657c251f807c20a1fcf8ef6f4b60144
    kind: framework
    files: [tools/run_net.py, pycls/core/trainer.py, pycls/core/checkpoint.py]
    restores: [pycls/core/checkpoint.py:125, pycls/core/checkpoint.py:131]
  - repository: qinzheng93/GeoTransformer
    commit: e7a135af4c318ff3b8d7f6c963df094d7e4ea540
    kind: framework
    files:
      - experiments/geotransformer.3dmatch.stage4.gse.k3.max.oacl.stage2.sinkhorn/trainval.py
      - geotransformer/engine/base_trainer.py
    restores: [geotransformer/engine/base_trainer.py:167, geotransformer/engine/base_trainer.py:176]
  - repository: facebookresearch/denoiser
    commit: 8afd7c166699bb3c8b2d95b6dd706f71e1075df0
    kind: framework
    files: [train.py, denoiser/solver.py]
    restores: [denoiser/solver.py:113, denoiser/solver.py:115]
  - repository: zju3dv/neuralbody
    commit: 3c516b953477006a3d1a7311eb4d51438c982c33
    kind: framework
    files: [train_net.py, lib/utils/net_utils.py]
    restores: [lib/utils/net_utils.py:320, lib/utils/net_utils.py:321]
  - repository: facebookresearch/XLM
    commit: cd281d32612d145c6742b4d3f048f80df8669c30
    kind: framework
    files: [train.py, xlm/trainer.py]
    restores: [xlm/trainer.py:560, xlm/trainer.py:562]
  - repository: Turoad/CLRNet
    commit: 7269e9d1c1c650343b6c7febb8e764be538b1aed
    kind: framework
    files: [main.py, clrnet/utils/net_utils.py]
    restores: [clrnet/utils/net_utils.py:55, clrnet/utils/net_utils.py:56]
  - repository: 3DTopia/OpenLRM
    commit: 3108b6902d27912e1dcdce76970eab51436f5b21
    kind: library
    files: [openlrm/launch.py, openlrm/runners/train/base_trainer.py, openlrm/runners/train/lrm.py]
    restores: [openlrm/runners/train/base_trainer.py:201, openlrm/runners/train/lrm.py:306]
  - repository: huggingface/parler-tts
    commit: d108732cd57788ec86bc857d99a6cabd66663d68
    kind: library
    files: [training/run_parler_tts_training.py]
    restores: [training/run_parler_tts_training.py:839, training/run_parler_tts_training.py:1013]

- - repository: facebookresearch/moco-v3
    commit: c349e6e24f40d3fedb22d973f92defa4cedf37a7
    kind: script
    files: [main_moco.py]
    restores: [main_moco.py:245, main_moco.py:248]
  - repository: HRNet/HRNet-Semantic-Segmentation
    commit: 0bbb2880446ddff2d78f8dd7e8c4c610151d5a51
    kind: script
    files: [tools/train.py]
    restores: [tools/train.py:255, tools/train.py:259]
  - repository: tinyvision/DAMO-YOLO
    commit: 319572eef367340267ab6ab8ae253527a71d7c3a
    kind: framework
    files: [tools/train.py, damo/apis/detector_trainer.py]
    restores: [damo/apis/detector_trainer.py:420, damo/apis/detector_trainer.py:422]
  - repository: POSTECH-CVLab/PyTorch-StudioGAN
    commit: 947b35e9835b67860fdce44d337f6d7fee7c8db3
    kind: framework
    files: [src/main.py, src/loader.py, src/worker.py, src/utils/ckpt.py]
    restores: [src/utils/ckpt.py:38, src/utils/ckpt.py:41]
  - repository: WenmuZhou/PytorchOCR
    commit: d1584fd2f6875a198fe27f3c101a319b83ccf5f0
    kind: framework
    files: [tools/train.py, torchocr/engine/trainer.py, torchocr/utils/ckpt.py]
    restores: [torchocr/utils/ckpt.py:54, torchocr/utils/ckpt.py:56]
  - repository: zsyOAOA/ResShift
    commit: 3ce1d81e8402fd50083809ae288a3977f6921bdd
    kind: framework
    files: [main.py, trainer.py]
    restores: [trainer.py:165, trainer.py:185]
  - repository: microsoft/VQ-Diffusion
    commit: d1d39487eaab07375d95b8ed59c6b3becf1329c6
    kind: framework
    files: [train.py, image_synthesis/engine/solver.py]
    restores: [image_synthesis/engine/solver.py:363, image_synthesis/engine/solver.py:394]
  - repository: apple/ml-cvnets
    commit: 77717569ab4a852614dae01f010b32b820cb33bb
    kind: framework
    files: [main_train.py, engine/training_engine.py, utils/checkpoint_utils.py]
    restores: [utils/checkpoint_utils.py:385, utils/checkpoint_utils.py:386]
  - repository: lucidrains/gigagan-pytorch
    commit: 0806433f1e8eadbe888162b5c5a5ab625ce4e0a5
    kind: library
    files: [gigagan_pytorch/gigagan_pytorch.py]
    restores: [gigagan_pytorch/gigagan_pytorch.py:2082, gigagan_pytorch/gigagan_pytorch.py:2092]
  - repository: thu-ml/RoboticsDiffusionTransformer
    commit: deb71d82278780d83253a28d9b904085559be400
    kind: library
    files: [main.py, train/train.py]
    restores: [train/train.py:375, train/train.py:382]

- - repository: ming024/FastSpeech2
    commit: d4e79eb52e8b01d24703b2dfc0385544092958f3
    kind: script
    files: [train.py, utils/model.py]
    restores: [utils/model.py:21, utils/model.py:28]
  - repository: autonomousvision/unimatch
    commit: 943a99006950ab6c84ea72a72beb147fdd03c19a
    kind: script
    files: [main_flow.py]
    restores: [main_flow.py:226, main_flow.py:228]
  - repository: facebookresearch/ClassyVision
    commit: 08a82e88fcfa143933832994ace2424c03dd43b8
    kind: framework
    files: [classy_train.py, classy_vision/tasks/classification_task.py]
    restores: [classy_vision/tasks/classification_task.py:993, classy_vision/tasks/classification_task.py:1000]
  - repository: facebookresearch/mmf
    commit: b0ffc7fba39f210f833c127362146aec01a2f259
    kind: framework
    files: [mmf_cli/run.py, mmf/utils/checkpoint.py]
    restores: [mmf/utils/checkpoint.py:336, mmf/utils/checkpoint.py:391]
  - repository: KaiyangZhou/deep-person-reid
    commit: f8cd150fdf77e8d9e1ed143b7f308c2c609ded50
    kind: framework
    files: [scripts/main.py, torchreid/utils/torchtools.py]
    restores: [torchreid/utils/torchtools.py:125, torchreid/utils/torchtools.py:128]
  - repository: visionml/pytracking
    commit: 7eb9e74bd3d40e29dbcec444902237da13de247b
    kind: framework
    files: [ltr/train_settings/dimp/dimp50.py, ltr/trainers/base_trainer.py]
    restores: [ltr/trainers/base_trainer.py:192, ltr/trainers/base_trainer.py:204]
  - repository: speechbrain/speechbrain
    commit: 9c826ef3937bac885c8a6ca86c6889a30f256fb5
    kind: framework
    files: [templates/speaker_id/train.py, speechbrain/core.py, speechbrain/utils/epoch_loop.py]
    restores: [speechbrain/core.py:747, speechbrain/utils/epoch_loop.py:78]
  - repository: TRI-ML/packnet-sfm
    commit: de53b310533ff6b01eaa23a8ba5ac01bac5587b1
    kind: framework
    files: [scripts/train.py, packnet_sfm/models/model_wrapper.py]
    restores: [packnet_sfm/models/model_wrapper.py:80, packnet_sfm/models/model_wrapper.py:157]
  - repository: lucidrains/imagen-pytorch
    commit: c166739b03b06fbc2e7c00116ffc81724626ad08
    kind: library
    files: [imagen_pytorch/cli.py, imagen_pytorch/trainer.py]
    restores: [imagen_pytorch/trainer.py:787, imagen_pytorch/trainer.py:794]
  - repository: huggingface/open-muse
    commit: 64e1afe033717d795866ab8204484705cd4dc3f7
    kind: library
    files: [training/train_muse.py]
    restores: [training/train_muse.py:602, training/train_muse.py:609]

- - repository: kuangliu/pytorch-cifar
    commit: 49b7aa97b0c12fe0d4054e670403a16b6b834ddd
    kind: script
    files: [main.py]
    restores: [main.py:82, main.py:83]
  - repository: hszhao/semseg
    commit: 4f274c3f276778228bc14a4565822d46359f0cc8
    kind: script
    files: [tool/train.py]
    restores: [tool/train.py:179, tool/train.py:181]
  - repository: kaituoxu/Conv-TasNet
    commit: 0d9d9dcd8037b396fd029000af58cda6b7663b11
    kind: framework
    files: [src/train.py, src/solver.py]
    restores: [src/solver.py:55, src/solver.py:56]
  - repository: facebookresearch/fairseq
    commit: 3d262bb25690e4eb2e7d3c1309b1e9c406ca4b99
    kind: framework
    files: [fairseq_cli/train.py, fairseq/trainer.py]
    restores: [fairseq/trainer.py:630, fairseq/trainer.py:632]
  - repository: jfzhang95/pytorch-deeplab-xception
    commit: 9135e104a7a51ea9effa9c6676a2fcffe6a6a2e6
    kind: framework
    files: [train.py]
    restores: [train.py:78, train.py:84]
  - repository: LikeLy-Journey/SegmenTron
    commit: 4bc605eedde7d680314f63d329277b73f83b1c5f
    kind: framework
    files: [tools/train.py]
    restores: [tools/train.py:105, tools/train.py:106]
  - repository: bowenc0221/panoptic-deeplab
    commit: cf8e20bbbf1cf540c7593434b965a93c4a889890
    kind: framework
    files: [tools/train_net.py]
    restores: [tools/train_net.py:121, tools/train_net.py:122]
  - repository: allenai/allennlp
    commit: 80fb6061e568cb9d6ab5d45b661e86eb61b92c82
    kind: framework
    files: [allennlp/commands/train.py, allennlp/training/gradient_descent_trainer.py]
    restores: [allennlp/training/gradient_descent_trainer.py:1072, allennlp/training/gradient_descent_trainer.py:1078]
  - repository: crowsonkb/k-diffusion
    commit: 4601bf085320592473f681a62808ed873d17fad5
    kind: library
    files: [train.py]
    restores: [train.py:281, train.py:282]
  - repository: kuleshov-group/mdlm
    commit: c112c526d193436838c98d81455ee51f90309470
    kind: library
    files: [main.py, diffusion.py]
    restores: [diffusion.py:170, diffusion.py:239]

- - repository: facebookresearch/VideoPose3D
    commit: 1afb1ca0f1237776518469876342fc8669d3f6a9
    kind: script
    files: [run.py]
    restores: [run.py:294, run.py:296]
  - repository: LiheYoung/UniMatch
    commit: 0324f3dd4a22128105a5eb135d2586c0bb3cc647
    kind: script
    files: [unimatch.py]
    restores: [unimatch.py:100, unimatch.py:101]
  - repository: awslabs/sockeye
    commit: 871d9863d6a657d87de1c90f44977c5b70c99c7e
    kind: framework
    files: [sockeye/train.py, sockeye/training.py]
    restores: [sockeye/training.py:675, sockeye/training.py:685]
  - repository: facebookresearch/DPR
    commit: a31212dc0a54dfa85d8bfa01e1669f149ac832b7
    kind: framework
    files: [train_dense_encoder.py]
    restores: [train_dense_encoder.py:597, train_dense_encoder.py:601]
  - repository: huggingface/nanotron
    commit: 2411b022a75fb7f7561a1bb4166706da5e1b76de
    kind: framework
    files: [run_train.py, src/nanotron/serialize/optimizer.py]
    restores: [src/nanotron/serialize/optimizer.py:357, src/nanotron/serialize/optimizer.py:369]
  - repository: knazeri/edge-connect
    commit: 3142579785c5c8cc92ad655616d40f4f52fc7ec1
    kind: framework
    files: [train.py, src/models.py]
    restores: [src/models.py:30, src/models.py:41]
  - repository: Deci-AI/super-gradients
    commit: e0ccacf8868ffa1296fa4f8407c03d2bc227312c
    kind: framework
    files: [src/super_gradients/train_from_recipe.py, src/super_gradients/training/sg_trainer/sg_trainer.py]
    restores:
      - src/super_gradients/training/sg_trainer/sg_trainer.py:1420
      - src/super_gradients/training/sg_trainer/sg_trainer.py:1934
  - repository: kakaobrain/rq-vae-transformer
    commit: 341395e562ac347f5eb62db9f5f08b9f2cc42a60
    kind: framework
    files: [main_stage1.py]
    restores: [main_stage1.py:93, main_stage1.py:95]
  - repository: jwohlwend/boltz
    commit: e89b3e0b5a4e79fd1a35d0eba8ce32fb6ca7ea49
    kind: library
    files: [scripts/train/train.py, src/boltz/model/model.py, src/boltz/model/modules/utils.py]
    restores: [src/boltz/model/model.py:1222, src/boltz/model/modules/utils.py:215]
  - repository: CompVis/zigma
    commit: 37d837bfb787cbd2c349d8bc37596c2009443187
    kind: library
    files: [train_acc.py]
    restores: [train_acc.py:260, train_acc.py:262]
