# The trainers that are mutated. Each resumes from its own checkpoints. The judgements are model-labelled.
#
# entry       the file that is linted; it is mutated too
# helpers     other files that are mutated
# left_out    mutations that harm no resume, or that break an unbroken run too: where they stand, and why
# also_right  rules that are right for one mutation, besides those that are right for its kind

- project: nanoGPT@3adf61e1
  entry: train.py

- project: examples@77f55b91
  entry: imagenet/main.py
  left_out:
    - at: [imagenet/main.py:223]
      why: Only moves the restored value to a device.

- project: examples@77f55b91
  entry: distributed/ddp-tutorial-series/multigpu_torchrun.py

- project: examples@77f55b91
  entry: distributed/minGPT-ddp/mingpt/trainer.py

- project: mae@efb2a806
  entry: main_pretrain.py
  helpers: [util/misc.py]

- project: deit@7e160fe4
  entry: main.py
  left_out:
    - at: [main.py:385]
      why: Loads a frozen teacher for distillation, not averaged weights.
    - at: [main.py:405]
      why: The scheduler is stepped with the epoch number, and again right after the load.
    - at: [main.py:411]
      why: The optimizer's state already holds the learning rate.
    - at: [main.py:457, main.py:458, main.py:459, main.py:460, main.py:461]
      why: A second copy, of the best epoch. The checkpoint of every epoch stays whole.
  also_right:
    - at: [main.py:439]
      codes: [RSM305, RSM401]
      why: Without this key, the test on line 403 skips the restores of the optimizer and the epoch.

- project: detr@29901c51
  entry: main.py

- project: ConvNeXt@048efcea
  entry: main.py
  helpers: [utils.py]
  left_out:
    - at: [utils.py:178]
      why: The step of the TensorBoard logger, set from the epoch.
    - at: [utils.py:504]
      why: A fallback for checkpoints without averaged weights.
  also_right:
    - at: [utils.py:455]
      codes: [RSM305]
      why: Without this key, the test on line 494 skips the restores of the optimizer and the scaler.

- project: Swin-Transformer@f82860bf
  entry: main.py
  helpers: [utils.py]
  left_out:
    - at: [utils.py:30]
      why: The scheduler is given the absolute number of each update.
    - at: [utils.py:38, utils.py:139]
      why: The best accuracy is only logged; no model is chosen by it.
  also_right:
    - at: [utils.py:138]
      codes: [RSM305, RSM401]
      why: Without this key, the test on line 28 skips the restores of the optimizer and the epoch.

- project: dino@7c446df5
  entry: main_dino.py
  left_out:
    - at: [main_dino.py:208]
      why: Starts the teacher from the student, before any checkpoint is read.

- project: dino@7c446df5
  entry: eval_linear.py
  left_out:
    - at: [eval_linear.py:121, eval_linear.py:146]
      why: The best accuracy is only printed; no model is chosen by it.

- project: moco@132aea9d
  entry: main_moco.py

- project: yolov5@5081342f
  entry: train.py
  helpers: [utils/torch_utils.py]
  left_out:
    - at: [train.py:476]
      why: The command-line options, not the optimizer.
    - at: [utils/torch_utils.py:329]
      why: The update of early stopping during training, not a restore.

- project: accelerate@16cb6eb8
  entry: examples/complete_nlp_example.py

- project: diffusers@58eb52c0
  entry: examples/text_to_image/train_text_to_image.py

- project: pytorch-image-models@aa4b5850
  entry: train.py
  helpers: [timm/utils/checkpoint_saver.py, timm/task/_helpers.py]
  left_out:
    - at: [train.py:1088]
      why: An override from the command line, not a restore.
    - at: [timm/utils/checkpoint_saver.py:107]
      why: Not reached, since train.py always gives the saver a task.
    - at: [timm/utils/checkpoint_saver.py:159]
      why: The update of the best score during training, not a restore.

- project: verl@b178a3cd
  entry: verl/trainer/fsdp_sft_trainer.py
  helpers: [verl/utils/checkpoint/fsdp_checkpoint_manager.py]

- project: verl@b178a3cd
  entry: verl/trainer/ppo/ray_trainer.py

- project: torchtune
  entry: recipes/full_finetune_single_device.py

- project: torchtune
  entry: recipes/ppo_full_finetune_single_device.py

- project: litgpt
  entry: litgpt/pretrain.py
  left_out:
    - at: [litgpt/pretrain.py:228, litgpt/pretrain.py:230, litgpt/pretrain.py:231]
      why: The loop reads this entry, so an unbroken run fails too.

- project: litgpt
  entry: litgpt/finetune/full.py
  left_out:
    - at: [litgpt/finetune/full.py:163]
      why: The loop reads these entries, so an unbroken run fails too.

- project: open_clip_torch
  entry: open_clip_train/main.py
  helpers: [open_clip_train/train.py, open_clip/task/checkpoint.py]
  left_out:
    - at: [open_clip_train/train.py:83, open_clip_train/train.py:96, open_clip_train/train.py:100]
      why: Every update sets the global step afresh, from the epoch and the batch index.
    - at: [open_clip_train/train.py:303]
      why: Reads the current epoch; an unbroken run changes too.

- project: torchtitan
  entry: torchtitan/trainer.py
  helpers: [torchtitan/components/checkpointer/dcp.py]
  left_out:
    - at: [torchtitan/components/checkpointer/dcp.py:560]
      why: Chooses which checkpoint is read; it restores no counter.

- project: denoising-diffusion-pytorch
  entry: denoising_diffusion_pytorch/denoising_diffusion_pytorch.py
