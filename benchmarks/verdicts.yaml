# A model-labelled verdict on each finding, from reading the source: true, false, or null until it is judged.
- project: ConvNeXt@048efcea
  file: main.py
  rule: RSM404
  line: 389
  verdict: true
  reason: The best accuracy is set to 0 at every start and gates the save of the best checkpoint.
- project: ConvNeXt@048efcea
  file: main.py
  rule: RSM404
  line: 391
  verdict: true
  reason: The best accuracy is set to 0 at every start and gates the save of the best checkpoint.
- project: ConvNeXt@048efcea
  file: utils.py
  rule: RSM501
  line: 491
  verdict: true
  reason: The checkpoint holds the argparse Namespace, torch.load is called without weights_only, and nothing keeps
    torch below 2.6.
- project: Swin-Transformer@f82860bf
  file: main.py
  rule: RSM205
  line: 320
  verdict: true
  reason: With --zip and the default cache mode, the sampler ignores its epoch and permutes with the constantly
    seeded global generator.
- project: Swin-Transformer@f82860bf
  file: main_moe.py
  rule: RSM205
  line: 339
  verdict: true
  reason: With --zip and the default cache mode, the sampler ignores its epoch and permutes with the constantly
    seeded global generator.
- project: accelerate
  file: accelerate/accelerator.py
  rule: RSM904
  line: 1503
  verdict: true
  reason: It claims no hazard. The walk that starts here is given up, as it says.
- project: accelerate@16cb6eb8
  file: examples/by_feature/checkpointing.py
  rule: RSM101
  line: 231
  verdict: true
  reason: The index restarts after the skip and sets the accumulation phase; it matters only once the batch size
    is raised so that accumulation exceeds 1.
- project: accelerate@16cb6eb8
  file: examples/by_feature/checkpointing.py
  rule: RSM107
  line: 224
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: accelerate@16cb6eb8
  file: examples/by_feature/checkpointing.py
  rule: RSM401
  line: 189
  verdict: true
  reason: Only the offset inside the epoch is added back to overall_step, which names the step folders.
- project: accelerate@16cb6eb8
  file: examples/by_feature/deepspeed_with_config_support.py
  rule: RSM107
  line: 616
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: accelerate@16cb6eb8
  file: examples/by_feature/deepspeed_with_config_support.py
  rule: RSM404
  line: 585
  verdict: true
  reason: best_metric is None at every start, so the first resumed epoch overwrites best_checkpoint.
- project: accelerate@16cb6eb8
  file: examples/by_feature/fsdp_with_peak_mem_tracking.py
  rule: RSM102
  line: 333
  verdict: true
  reason: The branch meant to skip batches says pass, not continue, so the resumed epoch starts at its first batch.
- project: accelerate@16cb6eb8
  file: examples/by_feature/fsdp_with_peak_mem_tracking.py
  rule: RSM401
  line: 274
  verdict: true
  reason: overall_step starts at 0 after a resume and names the step folders.
- project: accelerate@16cb6eb8
  file: examples/by_feature/megatron_lm_gpt_pretraining.py
  rule: RSM107
  line: 627
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: accelerate@16cb6eb8
  file: examples/complete_cv_example.py
  rule: RSM105
  line: 218
  verdict: true
  reason: With --use_stateful_dataloader, load_state restores the position and skip_first_batches still runs.
- project: accelerate@16cb6eb8
  file: examples/complete_cv_example.py
  rule: RSM401
  line: 185
  verdict: true
  reason: Only the offset inside the epoch is added back to overall_step, which names the step folders.
- project: accelerate@16cb6eb8
  file: examples/complete_nlp_example.py
  rule: RSM101
  line: 212
  verdict: true
  reason: The index restarts after the skip and sets the accumulation phase; it matters only once the batch size
    is raised so that accumulation exceeds 1.
- project: accelerate@16cb6eb8
  file: examples/complete_nlp_example.py
  rule: RSM107
  line: 205
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: accelerate@16cb6eb8
  file: examples/complete_nlp_example.py
  rule: RSM401
  line: 171
  verdict: true
  reason: Only the offset inside the epoch is added back to overall_step, which names the step folders.
- project: accelerate@16cb6eb8
  file: src/accelerate/accelerator.py
  rule: RSM904
  line: 1549
  verdict: true
  reason: It claims no hazard. The walk that starts here is given up, as it says.
- project: accelerate@bf3cd30a
  file: examples/by_feature/checkpointing.py
  rule: RSM101
  line: 224
  verdict: true
  reason: The index restarts after the skip and sets the accumulation phase; it matters only once the batch size
    is raised so that accumulation exceeds 1.
- project: accelerate@bf3cd30a
  file: examples/by_feature/checkpointing.py
  rule: RSM106
  line: 222
  verdict: true
  reason: The skipping loader is assigned to train_dataloader itself, so every later epoch loses its first batches
    too.
- project: accelerate@bf3cd30a
  file: examples/by_feature/checkpointing.py
  rule: RSM107
  line: 222
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: accelerate@bf3cd30a
  file: examples/by_feature/checkpointing.py
  rule: RSM401
  line: 188
  verdict: true
  reason: Only the offset inside the epoch is added back to overall_step, which names the step folders.
- project: accelerate@bf3cd30a
  file: examples/by_feature/deepspeed_with_config_support.py
  rule: RSM107
  line: 635
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: accelerate@bf3cd30a
  file: examples/by_feature/deepspeed_with_config_support.py
  rule: RSM401
  line: 609
  verdict: true
  reason: completed_steps ends training and counts only the batches skipped in the resumed epoch, not the earlier
    epochs.
- project: accelerate@bf3cd30a
  file: examples/by_feature/fsdp_with_peak_mem_tracking.py
  rule: RSM102
  line: 266
  verdict: true
  reason: The branch meant to skip batches says pass, not continue, so the resumed epoch starts at its first batch.
- project: accelerate@bf3cd30a
  file: examples/by_feature/fsdp_with_peak_mem_tracking.py
  rule: RSM401
  line: 206
  verdict: true
  reason: overall_step starts at 0 after a resume and names the step folders.
- project: accelerate@bf3cd30a
  file: examples/by_feature/megatron_lm_gpt_pretraining.py
  rule: RSM107
  line: 589
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: accelerate@bf3cd30a
  file: examples/complete_cv_example.py
  rule: RSM107
  line: 208
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: accelerate@bf3cd30a
  file: examples/complete_cv_example.py
  rule: RSM401
  line: 175
  verdict: true
  reason: Only the offset inside the epoch is added back to overall_step, which names the step folders.
- project: accelerate@bf3cd30a
  file: examples/complete_nlp_example.py
  rule: RSM101
  line: 200
  verdict: true
  reason: The index restarts after the skip and sets the accumulation phase; it matters only once the batch size
    is raised so that accumulation exceeds 1.
- project: accelerate@bf3cd30a
  file: examples/complete_nlp_example.py
  rule: RSM107
  line: 198
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: accelerate@bf3cd30a
  file: examples/complete_nlp_example.py
  rule: RSM401
  line: 165
  verdict: true
  reason: Only the offset inside the epoch is added back to overall_step, which names the step folders.
- project: deit@7e160fe4
  file: main.py
  rule: RSM205
  line: 203
  verdict: true
  reason: On one process the loader shuffles from the global generator, which gets the same seed at every start
    and is never restored.
- project: deit@7e160fe4
  file: main.py
  rule: RSM404
  line: 419
  verdict: true
  reason: The best accuracy is set to 0 at every start and gates the save of the best checkpoint.
- project: denoising-diffusion-pytorch
  file: denoising_diffusion_pytorch/denoising_diffusion_pytorch.py
  rule: RSM102
  line: 1020
  verdict: true
  reason: Checkpoints are taken every N steps of a cycled loader with no position, so a resume starts a new pass;
    the unseeded shuffle makes the harm small.
- project: denoising-diffusion-pytorch
  file: denoising_diffusion_pytorch/denoising_diffusion_pytorch.py
  rule: RSM404
  line: 1008
  verdict: true
  reason: best_fid is 1e10 at every start, is not saved, and gates the save of the best model.
- project: denoising-diffusion-pytorch
  file: denoising_diffusion_pytorch/denoising_diffusion_pytorch_1d.py
  rule: RSM102
  line: 853
  verdict: true
  reason: Checkpoints are taken every N steps of a cycled loader with no position, so a resume starts a new pass;
    the unseeded shuffle makes the harm small.
- project: denoising-diffusion-pytorch
  file: denoising_diffusion_pytorch/guided_diffusion.py
  rule: RSM102
  line: 882
  verdict: true
  reason: Checkpoints are taken every N steps of a cycled loader with no position, so a resume starts a new pass;
    the unseeded shuffle makes the harm small.
- project: denoising-diffusion-pytorch
  file: denoising_diffusion_pytorch/repaint.py
  rule: RSM102
  line: 1052
  verdict: true
  reason: Checkpoints are taken every N steps of a cycled loader with no position, so a resume starts a new pass;
    the unseeded shuffle makes the harm small.
- project: denoising-diffusion-pytorch
  file: denoising_diffusion_pytorch/repaint.py
  rule: RSM404
  line: 1040
  verdict: true
  reason: best_fid is 1e10 at every start, is not saved, and gates the save of the best model.
- project: detr@29901c51
  file: main.py
  rule: RSM205
  line: 117
  verdict: true
  reason: On one process the loader shuffles from the global generator, which gets the same seed at every start
    and is never restored.
- project: detr@29901c51
  file: main.py
  rule: RSM501
  line: 177
  verdict: true
  reason: The checkpoint holds the argparse Namespace, torch.load is called without weights_only, and nothing keeps
    torch below 2.6.
- project: diffusers@58eb52c0
  file: examples/advanced_diffusion_training/train_dreambooth_lora_flux_advanced.py
  rule: RSM102
  line: 2343
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@58eb52c0
  file: examples/advanced_diffusion_training/train_dreambooth_lora_sd15_advanced.py
  rule: RSM102
  line: 1885
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@58eb52c0
  file: examples/advanced_diffusion_training/train_dreambooth_lora_sdxl_advanced.py
  rule: RSM102
  line: 2369
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/amused/train_amused.py
  rule: RSM102
  line: 970
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@58eb52c0
  file: examples/cogvideo/train_cogvideox_image_to_video_lora.py
  rule: RSM102
  line: 1485
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@58eb52c0
  file: examples/cogvideo/train_cogvideox_lora.py
  rule: RSM102
  line: 1507
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@58eb52c0
  file: examples/cogview4-control/train_control_cogview4.py
  rule: RSM305
  line: 863
  verdict: true
  reason: The load hook takes the network off accelerate's list and loads nothing into it.
- project: diffusers@58eb52c0
  file: examples/cogview4-control/train_control_cogview4.py
  rule: RSM102
  line: 1180
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@58eb52c0
  file: examples/consistency_distillation/train_lcm_distill_lora_sdxl.py
  rule: RSM102
  line: 1426
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@58eb52c0
  file: examples/controlnet/train_controlnet.py
  rule: RSM102
  line: 1133
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@58eb52c0
  file: examples/controlnet/train_controlnet_flux.py
  rule: RSM102
  line: 1380
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@58eb52c0
  file: examples/controlnet/train_controlnet_sd3.py
  rule: RSM102
  line: 1415
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@58eb52c0
  file: examples/controlnet/train_controlnet_sdxl.py
  rule: RSM102
  line: 1322
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@58eb52c0
  file: examples/custom_diffusion/train_custom_diffusion.py
  rule: RSM102
  line: 1246
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@58eb52c0
  file: examples/dreambooth/train_dreambooth.py
  rule: RSM102
  line: 1374
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@58eb52c0
  file: examples/dreambooth/train_dreambooth_flux.py
  rule: RSM102
  line: 1750
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@58eb52c0
  file: examples/dreambooth/train_dreambooth_lora.py
  rule: RSM102
  line: 1366
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@58eb52c0
  file: examples/dreambooth/train_dreambooth_lora_flux.py
  rule: RSM102
  line: 1889
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/dreambooth/train_dreambooth_lora_flux2.py
  rule: RSM102
  line: 1975
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@58eb52c0
  file: examples/dreambooth/train_dreambooth_lora_flux2.py
  rule: RSM203
  line: 1975
  verdict: true
  reason: With --seed the batch sampler shuffles with its own random.Random, which is not saved, so a resume goes
    back to the first epoch's order.
- project: diffusers@58eb52c0
  file: examples/dreambooth/train_dreambooth_lora_flux2_img2img.py
  rule: RSM102
  line: 1868
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@58eb52c0
  file: examples/dreambooth/train_dreambooth_lora_flux2_klein.py
  rule: RSM102
  line: 1947
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@58eb52c0
  file: examples/dreambooth/train_dreambooth_lora_flux2_klein.py
  rule: RSM203
  line: 1947
  verdict: true
  reason: With --seed the batch sampler shuffles with its own random.Random, which is not saved, so a resume goes
    back to the first epoch's order.
- project: diffusers@58eb52c0
  file: examples/dreambooth/train_dreambooth_lora_flux2_klein_img2img.py
  rule: RSM102
  line: 1818
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@58eb52c0
  file: examples/dreambooth/train_dreambooth_lora_flux_kontext.py
  rule: RSM102
  line: 2194
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/dreambooth/train_dreambooth_lora_hidream.py
  rule: RSM102
  line: 1681
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@58eb52c0
  file: examples/dreambooth/train_dreambooth_lora_ideogram4.py
  rule: RSM102
  line: 2066
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@58eb52c0
  file: examples/dreambooth/train_dreambooth_lora_krea2.py
  rule: RSM102
  line: 1975
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@58eb52c0
  file: examples/dreambooth/train_dreambooth_lora_krea2.py
  rule: RSM203
  line: 1975
  verdict: true
  reason: With --seed the batch sampler shuffles with its own random.Random, which is not saved, so a resume goes
    back to the first epoch's order.
- project: diffusers@58eb52c0
  file: examples/dreambooth/train_dreambooth_lora_lumina2.py
  rule: RSM102
  line: 1481
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@58eb52c0
  file: examples/dreambooth/train_dreambooth_lora_qwen_image.py
  rule: RSM102
  line: 1854
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/dreambooth/train_dreambooth_lora_qwen_image.py
  rule: RSM203
  line: 1854
  verdict: true
  reason: With --seed the bucket sampler shuffles with a private random.Random that is never saved, so a resume
    repeats the first epoch's order.
- project: diffusers@58eb52c0
  file: examples/dreambooth/train_dreambooth_lora_sana.py
  rule: RSM102
  line: 1496
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/dreambooth/train_dreambooth_lora_sd3.py
  rule: RSM102
  line: 1892
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/dreambooth/train_dreambooth_lora_sdxl.py
  rule: RSM102
  line: 1901
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/dreambooth/train_dreambooth_lora_z_image.py
  rule: RSM102
  line: 1833
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/dreambooth/train_dreambooth_sd3.py
  rule: RSM102
  line: 1705
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/flux-control/train_control_flux.py
  rule: RSM305
  line: 853
  verdict: true
  reason: The load hook takes the network off accelerate's list and loads nothing into it.
- project: diffusers@58eb52c0
  file: examples/flux-control/train_control_flux.py
  rule: RSM102
  line: 1187
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/flux-control/train_control_lora_flux.py
  rule: RSM102
  line: 1333
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/instruct_pix2pix/train_instruct_pix2pix.py
  rule: RSM107
  line: 854
  verdict: true
  reason: The loader shuffles from the global RNG, which is restored to its mid-epoch state, so the skip runs over
    a new order.
- project: diffusers@58eb52c0
  file: examples/instruct_pix2pix/train_instruct_pix2pix.py
  rule: RSM203
  line: 964
  verdict: true
  reason: With --conditioning_dropout_prob the dropout masks come from a generator that is seeded at each start
    and never saved.
- project: diffusers@58eb52c0
  file: examples/instruct_pix2pix/train_instruct_pix2pix_sdxl.py
  rule: RSM102
  line: 1170
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/instruct_pix2pix/train_instruct_pix2pix_sdxl.py
  rule: RSM203
  line: 1170
  verdict: true
  reason: With --conditioning_dropout_prob the dropout masks come from a generator that is seeded at each start
    and never saved.
- project: diffusers@58eb52c0
  file: examples/kandinsky2_2/text_to_image/train_text_to_image_decoder.py
  rule: RSM102
  line: 853
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/kandinsky2_2/text_to_image/train_text_to_image_lora_decoder.py
  rule: RSM102
  line: 702
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/kandinsky2_2/text_to_image/train_text_to_image_lora_prior.py
  rule: RSM102
  line: 734
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/kandinsky2_2/text_to_image/train_text_to_image_prior.py
  rule: RSM102
  line: 883
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/research_projects/autoencoderkl/train_autoencoderkl.py
  rule: RSM102
  line: 1000
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/research_projects/consistency_training/train_cm_ct_unconditional.py
  rule: RSM102
  line: 1376
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/research_projects/diffusion_dpo/train_diffusion_dpo.py
  rule: RSM102
  line: 927
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/research_projects/diffusion_dpo/train_diffusion_dpo_sdxl.py
  rule: RSM102
  line: 1081
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/research_projects/diffusion_orpo/train_diffusion_orpo_sdxl_lora.py
  rule: RSM102
  line: 1039
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/research_projects/dreambooth_inpaint/train_dreambooth_inpaint.py
  rule: RSM107
  line: 688
  verdict: true
  reason: The loader shuffles from the global RNG, which is restored to its mid-epoch state, so the skip runs over
    a new order.
- project: diffusers@58eb52c0
  file: examples/research_projects/dreambooth_inpaint/train_dreambooth_inpaint_lora.py
  rule: RSM107
  line: 715
  verdict: true
  reason: The loader shuffles from the global RNG, which is restored to its mid-epoch state, so the skip runs over
    a new order.
- project: diffusers@58eb52c0
  file: examples/research_projects/flux_lora_quantization/train_dreambooth_lora_flux_miniature.py
  rule: RSM102
  line: 1159
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/research_projects/gligen/train_gligen_text.py
  rule: RSM102
  line: 652
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/research_projects/instructpix2pix_lora/train_instruct_pix2pix_lora.py
  rule: RSM107
  line: 946
  verdict: true
  reason: The loader shuffles from the global RNG, which is restored to its mid-epoch state, so the skip runs over
    a new order.
- project: diffusers@58eb52c0
  file: examples/research_projects/instructpix2pix_lora/train_instruct_pix2pix_lora.py
  rule: RSM203
  line: 1056
  verdict: true
  reason: With --conditioning_dropout_prob the dropout masks come from a generator that is seeded at each start
    and never saved.
- project: diffusers@58eb52c0
  file: examples/research_projects/lora/train_text_to_image_lora.py
  rule: RSM107
  line: 796
  verdict: true
  reason: The loader shuffles from the global RNG, which is restored to its mid-epoch state, so the skip runs over
    a new order.
- project: diffusers@58eb52c0
  file: examples/research_projects/lpl/train_sdxl_lpl.py
  rule: RSM102
  line: 1465
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/research_projects/multi_subject_dreambooth/train_multi_subject_dreambooth.py
  rule: RSM107
  line: 1073
  verdict: true
  reason: The loader shuffles from the global RNG, which is restored to its mid-epoch state, so the skip runs over
    a new order.
- project: diffusers@58eb52c0
  file: examples/research_projects/multi_subject_dreambooth_inpainting/train_multi_subject_dreambooth_inpainting.py
  rule: RSM107
  line: 551
  verdict: true
  reason: The loader shuffles from the global RNG, which is restored to its mid-epoch state, so the skip runs over
    a new order.
- project: diffusers@58eb52c0
  file: examples/research_projects/onnxruntime/text_to_image/train_text_to_image.py
  rule: RSM107
  line: 810
  verdict: true
  reason: The loader shuffles from the global RNG, which is restored to its mid-epoch state, so the skip runs over
    a new order.
- project: diffusers@58eb52c0
  file: examples/research_projects/onnxruntime/textual_inversion/textual_inversion.py
  rule: RSM107
  line: 842
  verdict: true
  reason: The loader shuffles from the global RNG, which is restored to its mid-epoch state, so the skip runs over
    a new order.
- project: diffusers@58eb52c0
  file: examples/research_projects/onnxruntime/unconditional_image_generation/train_unconditional.py
  rule: RSM107
  line: 556
  verdict: true
  reason: The loader shuffles from the global RNG, which is restored to its mid-epoch state, so the skip runs over
    a new order.
- project: diffusers@58eb52c0
  file: examples/research_projects/pixart/train_pixart_controlnet_hf.py
  rule: RSM102
  line: 1108
  verdict: true
  reason: It saves every N updates with no loader position and no skip, though for now the load hook raises on any
    resume before that matters.
- project: diffusers@58eb52c0
  file: examples/research_projects/realfill/train_realfill.py
  rule: RSM102
  line: 921
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/research_projects/realfill/train_realfill.py
  rule: RSM302
  line: 921
  verdict: true
  reason: The scheduler is stepped but neither prepared nor registered, so any --lr_scheduler other than the default
    constant one starts over.
- project: diffusers@58eb52c0
  file: examples/research_projects/sana/train_sana_sprint_diffusers.py
  rule: RSM102
  line: 1674
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/research_projects/sana/train_sana_sprint_diffusers.py
  rule: RSM208
  line: 1315
  verdict: true
  reason: With persistent workers only the first pass draws a worker seed, so a resume makes an extra draw from
    the restored RNG, even at an epoch's end.
- project: diffusers@58eb52c0
  file: examples/research_projects/scheduled_huber_loss_training/dreambooth/train_dreambooth.py
  rule: RSM102
  line: 1437
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/research_projects/scheduled_huber_loss_training/dreambooth/train_dreambooth_lora.py
  rule: RSM102
  line: 1403
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/research_projects/scheduled_huber_loss_training/dreambooth/train_dreambooth_lora_sdxl.py
  rule: RSM102
  line: 1943
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/research_projects/scheduled_huber_loss_training/text_to_image/train_text_to_image.py
  rule: RSM102
  line: 1082
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/research_projects/scheduled_huber_loss_training/text_to_image/train_text_to_image_lora.py
  rule: RSM102
  line: 913
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/research_projects/scheduled_huber_loss_training/text_to_image/train_text_to_image_lora_sdxl.py
  rule: RSM102
  line: 1235
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/research_projects/scheduled_huber_loss_training/text_to_image/train_text_to_image_sdxl.py
  rule: RSM102
  line: 1251
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/research_projects/sd3_lora_colab/train_dreambooth_lora_sd3_miniature.py
  rule: RSM102
  line: 1059
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/research_projects/wuerstchen/text_to_image/train_text_to_image_lora_prior.py
  rule: RSM107
  line: 801
  verdict: true
  reason: The loader shuffles from the global RNG, which is restored to its mid-epoch state, so the skip runs over
    a new order.
- project: diffusers@58eb52c0
  file: examples/research_projects/wuerstchen/text_to_image/train_text_to_image_lora_prior.py
  rule: RSM704
  line: 586
  verdict: true
  reason: The load hook calls load_lora_into_text_encoder without text_encoder, which has no default.
- project: diffusers@58eb52c0
  file: examples/research_projects/wuerstchen/text_to_image/train_text_to_image_prior.py
  rule: RSM107
  line: 786
  verdict: true
  reason: The loader shuffles from the global RNG, which is restored to its mid-epoch state, so the skip runs over
    a new order.
- project: diffusers@58eb52c0
  file: examples/t2i_adapter/train_t2i_adapter_sdxl.py
  rule: RSM102
  line: 1280
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/text_to_image/train_text_to_image.py
  rule: RSM102
  line: 1089
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/text_to_image/train_text_to_image_lora.py
  rule: RSM102
  line: 966
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/text_to_image/train_text_to_image_lora_sdxl.py
  rule: RSM102
  line: 1242
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/text_to_image/train_text_to_image_sdxl.py
  rule: RSM102
  line: 1213
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/textual_inversion/textual_inversion.py
  rule: RSM102
  line: 963
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/textual_inversion/textual_inversion_sdxl.py
  rule: RSM102
  line: 1043
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@58eb52c0
  file: examples/unconditional_image_generation/train_unconditional.py
  rule: RSM107
  line: 591
  verdict: true
  reason: The loader shuffles from the global RNG, which is restored to its mid-epoch state, so the skip runs over
    a new order.
- project: diffusers@58eb52c0
  file: examples/vqgan/train_vqgan.py
  rule: RSM102
  line: 1033
  verdict: true
  reason: It saves every N updates, and a resume works out only the epoch, then reads the loader from its first
    batch.
- project: diffusers@675ef1ff
  file: examples/dreambooth/train_dreambooth.py
  rule: RSM107
  line: 728
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@675ef1ff
  file: examples/dreambooth/train_dreambooth.py
  rule: RSM403
  line: 715
  verdict: true
  reason: Steps times accumulation, a count of batches, is divided by the updates per epoch.
- project: diffusers@675ef1ff
  file: examples/research_projects/dreambooth_inpaint/train_dreambooth_inpaint.py
  rule: RSM107
  line: 679
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@675ef1ff
  file: examples/research_projects/dreambooth_inpaint/train_dreambooth_inpaint.py
  rule: RSM403
  line: 668
  verdict: true
  reason: Steps times accumulation, a count of batches, is divided by the updates per epoch.
- project: diffusers@675ef1ff
  file: examples/text_to_image/train_text_to_image.py
  rule: RSM107
  line: 701
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@675ef1ff
  file: examples/text_to_image/train_text_to_image.py
  rule: RSM403
  line: 689
  verdict: true
  reason: Steps times accumulation, a count of batches, is divided by the updates per epoch.
- project: diffusers@675ef1ff
  file: examples/textual_inversion/textual_inversion.py
  rule: RSM107
  line: 637
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@675ef1ff
  file: examples/textual_inversion/textual_inversion.py
  rule: RSM403
  line: 623
  verdict: true
  reason: Steps times accumulation, a count of batches, is divided by the updates per epoch.
- project: diffusers@675ef1ff
  file: examples/unconditional_image_generation/train_unconditional.py
  rule: RSM107
  line: 406
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@675ef1ff
  file: examples/unconditional_image_generation/train_unconditional.py
  rule: RSM304
  line: 460
  verdict: true
  reason: The EMA model is neither prepared nor registered, so save_state leaves it out.
- project: diffusers@675ef1ff
  file: examples/unconditional_image_generation/train_unconditional.py
  rule: RSM403
  line: 397
  verdict: true
  reason: Steps times accumulation, a count of batches, is divided by the updates per epoch.
- project: diffusers@675ef1ff
  file: examples/unconditional_image_generation/train_unconditional_ort.py
  rule: RSM107
  line: 408
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@675ef1ff
  file: examples/unconditional_image_generation/train_unconditional_ort.py
  rule: RSM304
  line: 462
  verdict: true
  reason: The EMA model is neither prepared nor registered, so save_state leaves it out.
- project: diffusers@675ef1ff
  file: examples/unconditional_image_generation/train_unconditional_ort.py
  rule: RSM403
  line: 399
  verdict: true
  reason: Steps times accumulation, a count of batches, is divided by the updates per epoch.
- project: diffusers@cd1b8d7c
  file: examples/controlnet/train_controlnet.py
  rule: RSM102
  line: 1080
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@cd1b8d7c
  file: examples/controlnet/train_controlnet_sdxl.py
  rule: RSM102
  line: 1197
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@cd1b8d7c
  file: examples/custom_diffusion/train_custom_diffusion.py
  rule: RSM107
  line: 1097
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@cd1b8d7c
  file: examples/dreambooth/train_dreambooth.py
  rule: RSM107
  line: 1200
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@cd1b8d7c
  file: examples/dreambooth/train_dreambooth_lora.py
  rule: RSM107
  line: 1130
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@cd1b8d7c
  file: examples/dreambooth/train_dreambooth_lora_sdxl.py
  rule: RSM107
  line: 1071
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@cd1b8d7c
  file: examples/instruct_pix2pix/train_instruct_pix2pix.py
  rule: RSM107
  line: 777
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@cd1b8d7c
  file: examples/instruct_pix2pix/train_instruct_pix2pix.py
  rule: RSM203
  line: 887
  verdict: true
  reason: Conditioning dropout draws from a constantly seeded private generator that save_state does not hold.
- project: diffusers@cd1b8d7c
  file: examples/instruct_pix2pix/train_instruct_pix2pix_sdxl.py
  rule: RSM107
  line: 954
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@cd1b8d7c
  file: examples/instruct_pix2pix/train_instruct_pix2pix_sdxl.py
  rule: RSM203
  line: 1080
  verdict: true
  reason: Conditioning dropout draws from a constantly seeded private generator that save_state does not hold.
- project: diffusers@cd1b8d7c
  file: examples/kandinsky2_2/text_to_image/train_text_to_image_decoder.py
  rule: RSM107
  line: 746
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@cd1b8d7c
  file: examples/kandinsky2_2/text_to_image/train_text_to_image_lora_decoder.py
  rule: RSM107
  line: 600
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@cd1b8d7c
  file: examples/kandinsky2_2/text_to_image/train_text_to_image_lora_prior.py
  rule: RSM107
  line: 617
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@cd1b8d7c
  file: examples/kandinsky2_2/text_to_image/train_text_to_image_prior.py
  rule: RSM107
  line: 765
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@cd1b8d7c
  file: examples/research_projects/dreambooth_inpaint/train_dreambooth_inpaint.py
  rule: RSM107
  line: 688
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@cd1b8d7c
  file: examples/research_projects/dreambooth_inpaint/train_dreambooth_inpaint_lora.py
  rule: RSM107
  line: 715
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@cd1b8d7c
  file: examples/research_projects/lora/train_text_to_image_lora.py
  rule: RSM107
  line: 784
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@cd1b8d7c
  file: examples/research_projects/multi_subject_dreambooth/train_multi_subject_dreambooth.py
  rule: RSM107
  line: 1063
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@cd1b8d7c
  file: examples/research_projects/onnxruntime/text_to_image/train_text_to_image.py
  rule: RSM107
  line: 799
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@cd1b8d7c
  file: examples/research_projects/onnxruntime/textual_inversion/textual_inversion.py
  rule: RSM107
  line: 829
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@cd1b8d7c
  file: examples/research_projects/onnxruntime/unconditional_image_generation/train_unconditional.py
  rule: RSM107
  line: 565
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@cd1b8d7c
  file: examples/t2i_adapter/train_t2i_adapter_sdxl.py
  rule: RSM102
  line: 1244
  verdict: true
  reason: State is saved every N updates, but a resume derives only the epoch and runs the loader from its start.
- project: diffusers@cd1b8d7c
  file: examples/text_to_image/train_text_to_image.py
  rule: RSM107
  line: 875
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@cd1b8d7c
  file: examples/text_to_image/train_text_to_image_lora.py
  rule: RSM107
  line: 711
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@cd1b8d7c
  file: examples/text_to_image/train_text_to_image_lora_sdxl.py
  rule: RSM107
  line: 971
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@cd1b8d7c
  file: examples/text_to_image/train_text_to_image_sdxl.py
  rule: RSM107
  line: 988
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@cd1b8d7c
  file: examples/textual_inversion/textual_inversion.py
  rule: RSM107
  line: 832
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: diffusers@cd1b8d7c
  file: examples/unconditional_image_generation/train_unconditional.py
  rule: RSM107
  line: 557
  verdict: true
  reason: The loader has shuffle=True and no seedable sampler, so the skipped batches come from a new permutation.
- project: dino@7c446df5
  file: utils.py
  rule: RSM501
  line: 161
  verdict: true
  reason: The checkpoint holds the argparse Namespace, torch.load is called without weights_only, and nothing keeps
    torch below 2.6.
- project: examples@77f55b91
  file: distributed/FSDP2/example.py
  rule: RSM205
  line: 54
  verdict: true
  reason: Each start seeds with 0 and draws its inputs from the global generator, which is not saved.
- project: examples@77f55b91
  file: distributed/ddp-tutorial-series/multigpu_torchrun.py
  rule: RSM402
  line: 43
  verdict: true
  reason: The finished epoch's index is saved and used unchanged as the start of the range.
- project: examples@77f55b91
  file: distributed/ddp-tutorial-series/multinode.py
  rule: RSM402
  line: 44
  verdict: true
  reason: The finished epoch's index is saved and used unchanged as the start of the range.
- project: examples@77f55b91
  file: distributed/minGPT-ddp/mingpt/trainer.py
  rule: RSM303
  line: 138
  verdict: true
  reason: A GradScaler drives the updates under use_amp, and the snapshot has no field for it.
- project: examples@77f55b91
  file: imagenet/main.py
  rule: RSM205
  line: 91
  verdict: true
  reason: With --seed and no DistributedSampler, the loader shuffles from the global generator, which is reseeded
    at every start and never restored.
- project: litgpt
  file: litgpt/finetune/adapter_v2.py
  rule: RSM102
  line: 497
  verdict: true
  reason: Checkpoints are taken every N steps, and a resume neither restores nor skips to a position.
- project: litgpt
  file: litgpt/finetune/adapter_v2.py
  rule: RSM301
  line: 497
  verdict: true
  reason: The checkpoint that a resume reads holds only the adapter weights.
- project: litgpt
  file: litgpt/finetune/adapter_v2.py
  rule: RSM302
  line: 497
  verdict: true
  reason: The scheduler is neither saved nor moved forward, so warm-up starts again.
- project: litgpt
  file: litgpt/finetune/adapter_v2.py
  rule: RSM401
  line: 301
  verdict: true
  reason: step_count is read from the newest folder only when not resuming, so a resume counts from 0.
- project: litgpt
  file: litgpt/finetune/adapter_v2.py
  rule: RSM401
  line: 302
  verdict: true
  reason: iter_num is 0 at every start and is the step under which metrics are logged.
- project: mae@efb2a806
  file: util/misc.py
  rule: RSM501
  line: 321
  verdict: true
  reason: The checkpoint holds the argparse Namespace, torch.load is called without weights_only, and nothing keeps
    torch below 2.6.
- project: moco@132aea9d
  file: main_lincls.py
  rule: RSM205
  line: 167
  verdict: true
  reason: With --seed and no DistributedSampler, the loader shuffles from the global generator, which is reseeded
    at every start and never restored.
- project: nanoGPT@3adf61e1
  file: train.py
  rule: RSM205
  line: 106
  verdict: true
  reason: Batch offsets come from the global generator, which gets a constant seed and is never restored.
- project: nanoGPT@3adf61e1
  file: train.py
  rule: RSM303
  line: 277
  verdict: true
  reason: Under float16 the GradScaler is live, and the checkpoint dict has no entry for it.
- project: open_clip_torch
  file: open_clip_train/utils.py
  rule: RSM205
  line: 9
  verdict: true
  reason: On one process the loader shuffles from the global generator, which gets the same seed at every start
    and is never restored.
- project: pytorch-image-models@aa4b5850
  file: timm/data/naflex_loader.py
  rule: RSM204
  line: 113
  verdict: true
  reason: legacy_train.py calls set_epoch on the base dataset, never on the NaFlex wrapper that shuffles by epoch.
- project: pytorch-image-models@aa4b5850
  file: timm/utils/checkpoint_saver.py
  rule: RSM102
  line: 90
  verdict: true
  reason: Recovery checkpoints fall inside an epoch and hold no position, so a resume drops the rest of that epoch.
- project: pytorch-image-models@aa4b5850
  file: timm/utils/checkpoint_saver.py
  rule: RSM404
  line: 51
  verdict: true
  reason: A new saver has no best metric and nothing reads the stored one, so the first resumed epoch replaces model_best.
- project: pytorch-image-models@aa4b5850
  file: timm/utils/random.py
  rule: RSM205
  line: 7
  verdict: true
  reason: On one process the loader shuffles from the global generator, which gets the same seed at every start
    and is never restored.
- project: torchtune
  file: recipes/dev/early_exit_finetune_distributed.py
  rule: RSM305
  line: 268
  verdict: true
  reason: The call that should load the optimizer lacks the model argument, so the state is never loaded; the resume
    in fact raises TypeError.
- project: torchtune
  file: recipes/dev/grpo_full_finetune_distributed.py
  rule: RSM401
  line: 135
  verdict: true
  reason: _steps_run ends training at num_steps and is neither saved nor recomputed.
- project: torchtune
  file: recipes/full_finetune_distributed.py
  rule: RSM707
  line: 333
  verdict: true
  reason: With asynchronous checkpointing, any error while loading is logged, and training goes on from the base
    checkpoint and saves into the same folder.
- project: torchtune
  file: recipes/knowledge_distillation_distributed.py
  rule: RSM401
  line: 139
  verdict: true
  reason: global_step is recomputed only inside the max_steps_per_epoch branch, and the scheduler is built from
    it.
- project: torchtune
  file: recipes/knowledge_distillation_single_device.py
  rule: RSM401
  line: 138
  verdict: true
  reason: global_step is recomputed only inside the max_steps_per_epoch branch, and the scheduler is built from
    it.
- project: torchtune
  file: recipes/lora_dpo_single_device.py
  rule: RSM401
  line: 138
  verdict: true
  reason: global_step is recomputed only inside the max_steps_per_epoch branch, and the scheduler is built from
    it.
- project: torchtune
  file: recipes/lora_finetune_single_device.py
  rule: RSM401
  line: 154
  verdict: true
  reason: global_step is recomputed only inside the max_steps_per_epoch branch, and the scheduler is built from
    it.
- project: ultralytics
  file: ultralytics/engine/trainer.py
  rule: RSM904
  line: 262
  verdict: true
  reason: It claims no hazard. The walk that starts here is given up, as it says.
- project: verl@b178a3cd
  file: verl/experimental/transfer_queue/ray_trainer.py
  rule: RSM401
  line: 1175
  verdict: true
  reason: The epoch loop starts at 0 whatever step was restored, so the logged epoch is wrong; the restored step
    still ends training.
- project: verl@b178a3cd
  file: verl/experimental/vla/rob_ray_trainer.py
  rule: RSM401
  line: 262
  verdict: true
  reason: The epoch loop starts at 0 whatever step was restored, so the logged epoch is wrong; the restored step
    still ends training.
- project: verl@b178a3cd
  file: verl/trainer/fsdp_sft_trainer.py
  rule: RSM110
  line: 655
  verdict: true
  reason: The epoch is step // steps per epoch, so loader state saved on an epoch's last batch is spent on the next
    epoch, which is empty.
- project: verl@b178a3cd
  file: verl/trainer/ppo/ray_trainer.py
  rule: RSM110
  line: 1050
  verdict: true
  reason: The epoch is step // steps per epoch, so loader state saved on an epoch's last batch is spent on the next
    epoch, which is empty.
- project: verl@b178a3cd
  file: verl/utils/checkpoint/checkpoint_handler.py
  rule: RSM110
  line: 168
  verdict: true
  reason: The epoch is step // steps per epoch, so loader state saved on an epoch's last batch is spent on the next
    epoch, which is empty.
- project: verl@c04e8a27
  file: recipe/entropy/main_entropy.py
  rule: RSM111
  line: 251
  verdict: true
  reason: The stateful loader is given torch's own RandomSampler, whose generator it does not capture.
- project: verl@c04e8a27
  file: recipe/fully_async_policy/ray_trainer.py
  rule: RSM401
  line: 216
  verdict: true
  reason: The epoch loop starts at 0 whatever step was restored, so the logged epoch is wrong; the restored step
    still ends training.
- project: verl@c04e8a27
  file: recipe/spin/spin_trainer.py
  rule: RSM101
  line: 902
  verdict: true
  reason: batch_idx restarts at 0 over a restored loader and is printed.
- project: verl@c04e8a27
  file: recipe/spin/spin_trainer.py
  rule: RSM307
  line: 850
  verdict: true
  reason: _load_checkpoint returns None after a successful load, so the restored global_steps is replaced by 1.
- project: verl@c04e8a27
  file: recipe/spin/spin_trainer.py
  rule: RSM401
  line: 892
  verdict: true
  reason: The epoch loop starts at 0 whatever step was restored, so the logged epoch is wrong; the restored step
    still ends training.
- project: verl@c04e8a27
  file: recipe/sppo/sppo_ray_trainer.py
  rule: RSM401
  line: 166
  verdict: true
  reason: The epoch loop starts at 0 whatever step was restored, so the logged epoch is wrong; the restored step
    still ends training.
- project: verl@c04e8a27
  file: recipe/transfer_queue/ray_trainer.py
  rule: RSM401
  line: 1310
  verdict: true
  reason: The epoch loop starts at 0 whatever step was restored, so the logged epoch is wrong; the restored step
    still ends training.
- project: verl@c04e8a27
  file: verl/trainer/fsdp_sft_trainer.py
  rule: RSM110
  line: 648
  verdict: true
  reason: The epoch is step // steps per epoch, so loader state saved on an epoch's last batch is spent on the next
    epoch, which is empty.
- project: verl@c04e8a27
  file: verl/trainer/main_ppo.py
  rule: RSM111
  line: 430
  verdict: true
  reason: The stateful loader is given torch's own RandomSampler, whose generator it does not capture.
- project: verl@c04e8a27
  file: verl/trainer/ppo/ray_trainer.py
  rule: RSM401
  line: 1009
  verdict: true
  reason: The epoch loop starts at 0 whatever step was restored, so the logged epoch is wrong; the restored step
    still ends training.
- project: verl@c04e8a27
  file: verl/utils/checkpoint/checkpoint_handler.py
  rule: RSM110
  line: 148
  verdict: true
  reason: The epoch is step // steps per epoch, so loader state saved on an epoch's last batch is spent on the next
    epoch, which is empty.
- project: yolov5@5081342f
  file: segment/train.py
  rule: RSM303
  line: 454
  verdict: true
  reason: The GradScaler is live under AMP, and the checkpoint dict has no entry for it.
- project: yolov5@5081342f
  file: train.py
  rule: RSM303
  line: 469
  verdict: true
  reason: The GradScaler is live under AMP, and the checkpoint dict has no entry for it.
- project: yolov5@5081342f
  file: utils/torch_utils.py
  rule: RSM312
  line: 320
  verdict: true
  reason: EarlyStopping is built anew at every start, so the first epoch after a resume counts as a record and patience
    starts over.
- project: yolov5@5081342f
  file: utils/torch_utils.py
  rule: RSM312
  line: 321
  verdict: true
  reason: The epoch from which EarlyStopping counts its patience is in no checkpoint.
